id: payments
description: How the shop takes, returns and accounts for money
files:
  - path: charging.md
    description: Taking a payment and hearing back from the provider
  - path: accounting.md
    description: Amounts, tax, refunds and disputes
semantic_index:
  - keywords: [idempotency, idempotency key, double charge, duplicate payment]
    file: charging.md
    sections: [Idempotency keys]
  - keywords: [capture, card authorization, pre-auth, void, hold]
    file: charging.md
    sections: [Authorization and capture]
  - keywords: [webhook, signature, provider event, callback]
    file: charging.md
    sections: [Provider webhooks]
  - keywords: [currency, rounding, minor units, exchange rate, money]
    file: accounting.md
    sections: [Amounts and currencies]
  - keywords: [tax, VAT, reverse charge, tax exempt]
    file: accounting.md
    sections: [Tax]
  - keywords: [refund, partial refund, store credit, credit note]
    file: accounting.md
    sections: [Refunds]
  - keywords: [chargeback, dispute, evidence]
    file: accounting.md
    sections: [Chargebacks]
