id: fulfilment
description: Stock, warehouses, carriers and returns
files:
  - path: stock.md
    description: What we have and where it ships from
  - path: shipping.md
    description: Getting parcels to customers and back
semantic_index:
  - keywords: [reservation, reserve stock, oversell, inventory]
    file: stock.md
    sections: [stock_reservations]
  - keywords: [backorder, preorder, out of stock, restock date]
    file: stock.md
    sections: [backorders_and_preorders]
  - keywords: [warehouse, split shipment, order routing, allocation]
    file: stock.md
    sections: [warehouse_routing]
  - keywords: [shipping rate, shipping cost, free shipping, volumetric weight, zone]
    file: shipping.md
    sections: [shipping_rates]
  - keywords: [shipping label, carrier, tracking, DHL, UPS]
    file: shipping.md
    sections: [labels_and_tracking]
  - keywords: [customs, HS code, duties, international shipping, commercial invoice]
    file: shipping.md
    sections: [customs]
  - keywords: [returns, RMA, return window, exchange]
    file: shipping.md
    sections: [returns]
