id: auth
description: Signing in, permissions and credentials for customers, staff and partners
files:
  - path: auth.md
    description: Authentication and access control
semantic_index:
  - keywords: [password, password reset, argon2, hashing]
    file: auth.md
    sections: [Passwords]
  - keywords: [access token, refresh token, JWT, session, logout]
    file: auth.md
    sections: [Sessions and tokens]
  - keywords: [2FA, MFA, two-factor, TOTP, recovery code]
    file: auth.md
    sections: [Two-factor authentication]
  - keywords: [OAuth, OIDC, social login, SSO, account linking]
    file: auth.md
    sections: [Social login]
  - keywords: [role, permission, RBAC, access control]
    file: auth.md
    sections: [Roles and permissions]
  - keywords: [API key, partner key, key rotation, scopes]
    file: auth.md
    sections: [Partner API keys]
  - keywords: [rate limit, lockout, brute force, throttle, captcha]
    file: auth.md
    sections: [Login throttling]
