import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from context_refresh.text.masking import MASK, mask

ALPHANUMERIC = string.ascii_letters + string.digits


def generated(length, alphabet=ALPHANUMERIC, seed=1):
    return "".join(random.Random(seed).choices(alphabet, k=length))


KEYS = [
    "sk-ant-api03-" + generated(80),
    "sk-" + "a" * 30,
    "sk_live_" + generated(24),
    "ghp_" + generated(36),
    "AKIA" + generated(16, string.ascii_uppercase),
    "xoxb-" + "1234567890-" * 2 + generated(24),
    "eyJ" + ".".join(generated(30, seed=seed) for seed in range(3)),
    generated(40, ALPHANUMERIC + "+/"),
    generated(32, "0123456789abcdef"),
]


@pytest.mark.parametrize("key", KEYS, ids=range(len(KEYS)))
@pytest.mark.parametrize(
    "frame", ["try {}.", "X={}", '{{"a":"{}"}}', "是{}吗", "http://h/?k={}&b=1"]
)
def test_a_key_is_masked_by_its_shape(key, frame):
    assert mask(frame.format(key)) == frame.format(MASK)


@pytest.mark.parametrize(
    ("frame", "secret"),
    [
        ("the password is {}", "swordfish"),
        ("my password for the staging db is {}, try it", "hunter2"),
        ("log in with password {}", "hunter2"),
        ("set the password to {}", "hunter2"),
        ("DB_PASSWORD={} make run", "letmein"),
        ("export PGPASSWORD='{}'", "two words"),
        ('"password": "{}",', "correct horse battery"),
        ('password = "{}"', "running"),
        ("password:\n  {}", "hunter2"),
        ("--password {} -v", "letmein"),
        ("--token={}", "abcdefgh"),
        ("api key: {}", "a1b2c3d4e5"),
        ("API_KEY={}", "abcdefgh"),
        ("Authorization: Bearer {}", "abc123def456"),
        ("postgres://app:{}@db:5432/shop", "p@ss/w0rd"),
        ("redis://:{}@cache", "letmein"),
        ("https://h/cb?token={}&page=2", "abcdefgh"),
        ("Server=db;Password={};", "letmein"),
        ("curl -u {} h", "me:letmein"),
        ("mysql -u root -p{} shop", "letmein"),
        ("**Password:** {}", "hunter2"),
        ("**Password**: {}", "hunter2"),
        ("pass: {}", "hunter2"),
        ("PASS={}", "letmein"),
        ("DB_PASSWORD_PROD={}", "letmein"),
        ("API_KEY_2={}", "abcdefgh"),
        ("SECRET_KEY={}", "django-insecure-abcdef"),
        ("ENCRYPTION_KEY={}", "abcdefgh"),
        ("the secret is {}", "hunter2"),
        ("the password is {}", "$up3rS3cret"),
        ("the password is\n{}", "hunter2"),
        ("the password will be {}", "hunter2"),
        ("use {} as the password", "hunter2"),
        ("the shared one for digital ocean {}", generated(40, "0123456789abcdef")),
    ],
)
def test_a_secret_is_masked_by_its_label(frame, secret):
    assert mask(frame.format(secret)) == frame.format(MASK)


@pytest.mark.parametrize("ending", ["\n-----END RSA PRIVATE KEY-----", ""])
def test_a_private_key_is_masked_even_if_cut_short(ending):
    assert mask(f"key -----BEGIN RSA PRIVATE KEY-----\nMIIE\nabc{ending}") == f"key {MASK}"


@pytest.mark.parametrize(
    "text",
    [
        "the password is stored in Vault, and the token is expired",
        "passwords must be hashed; the password reset flow is broken",
        "pass user2 to it; the password should be unique; use email as the password hint",
        "password: $password",
        "max_tokens=100000 key=name primary key: user_id",
        "PASSWORD=$DB_PASSWORD and api_key=os.environ[name]",
        "revert commit " + generated(40, "0123456789abcdef"),
        "order 123e4567-e89b-12d3-a456-426614174000",
        "src/components/UserProfileSettingsDialog/useOAuth2TokenRefreshHandler.test.tsx",
        "db/migrate/20260302101500_add_index_to_orders.rb",
        "use sk-learn-compatible-estimators and npm_config_registry",
        "see http://localhost:3000/@me and git@example.com:a/b.git",
        "keep\tthe  spacing\r\n",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


def test_a_no_break_space_does_not_hide_a_label():
    assert mask("password:\xa0hunter2") == f"password: {MASK}"


def test_nearly_all_random_tokens_are_masked():
    tokens = [generated(32, seed=seed) for seed in range(500)]
    assert sum(mask(token) == MASK for token in tokens) >= 495


@settings(derandomize=True, deadline=None)
@given(st.text(), st.text(), st.sampled_from(KEYS))
def test_a_key_is_masked_whatever_is_around_it(before, after, key):
    assert key not in mask(f"{before} {key} {after}")
