import random
import string
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from context_refresh.text.masking import MASK, mask

ALPHANUMERIC = string.ascii_letters + string.digits
HEX = "0123456789abcdef"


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
    "dop_v1_" + generated(64, HEX),
    "glpat-" + generated(20),
    generated(40, string.ascii_lowercase + string.digits),
]


@pytest.mark.parametrize("key", KEYS, ids=range(len(KEYS)))
@pytest.mark.parametrize(
    "frame", ["try {}.", "X={}", '{{"a":"{}"}}', "是{}吗", "http://h/?k={}&b=1"]
)
def test_a_key_is_masked_by_its_shape(key, frame):
    assert mask(frame.format(key)) == frame.format(MASK)


LABELLED = [
    # Environment files
    ("DB_PASSWORD={} make run", "letmein"),
    ("export PGPASSWORD='{}'", "two words"),
    ("API_KEY={}", "abcdefgh"),
    ("PASS={}", "letmein"),
    ("DB_PASSWORD_PROD={}", "letmein"),
    ("API_KEY_2={}", "abcdefgh"),
    ("SECRET_KEY={}", "django-insecure-abcdef"),
    ("ENCRYPTION_KEY={}", "abcdefgh"),
    ("DB_PASSWORD_READONLY={}", "Winter2026b"),
    ("MYSQL_PASSWORD={}", "-x7Kq2mZp"),
    ("SMTP_PASS={} # the relay", "a;b&c'd"),
    ("JWT_SECRET={}", "my-super-secret"),
    ("RAILS_MASTER_KEY={}", generated(32, HEX)),
    ("SECRET_KEY_BASE={}", generated(128, HEX)),
    ("MAILER_KEY={}", generated(32, HEX)),
    ("HEROKU_API_KEY={}", "123e4567-e89b-12d3-a456-426614174000"),
    ('$env:DB_PASSWORD = "{}"', "letmein"),
    ("PASSWORD_FILE=/run/pw;PASSWORD={}", "letmein"),
    ('keys="DB_PASSWORD={}"', "letmein"),
    ('PASSWORD="{}', "unclosed"),
    ("//registry.example.test/:_authToken={}", "abcdefgh"),
    # JSON, YAML, TOML, properties and code
    ('"password": "{}",', "correct horse battery"),
    ('password = "{}"', "running"),
    ("password:\n  {}", "hunter2"),
    ('{{"user":"me","clientSecret":"{}","n":1}}', "abcdefgh"),
    ('{{"password": "{}"}}', r"a\"b c"),
    (r'-d "{{\"password\":\"{}\"}}"', "letmein"),
    ("db:\n  password: {}\n  port: 5432", "letmein"),
    ("db:\r\n  password: {}\r\n", "letmein"),
    ("- name: DB_PASSWORD\n  value: {}", "letmein"),
    ("api_token   = '{}'", "abcdefgh"),
    ("spring.datasource.password={}", "letmein"),
    ("password = {}", "letmein"),
    ("'password' => '{}',", "letmein"),
    ('config["password"] = "{}"', "letmein"),
    ('connect(user="me", password="{}")', "letmein"),
    # XML
    ("<password>{}</password>", "Winter2026d"),
    ("<db><ns:apiKey>\n  {}\n</ns:apiKey></db>", "abcdefgh"),
    ("<password><![CDATA[{}]]></password>", "letmein"),
    ('<user name="me" password="{}"/>', "letmein"),
    ('<add key="Smtp:Password" value="{}" />', "letmein"),
    # SQL
    ("CREATE USER 'app'@'%' IDENTIFIED BY '{}';", "letmein"),
    ("alter user app identified with caching_sha2_password by '{}'", "letmein"),
    ("CREATE USER app IDENTIFIED BY {};", "letmein"),
    ("ALTER ROLE app PASSWORD '{}';", "two words"),
    ("create role app with login password '{}';", "letmein"),
    ("CREATE LOGIN app WITH PASSWORD = '{}';", "letmein"),
    # URLs and connection strings
    ("postgres://app:{}@db:5432/shop", "p@ss/w0rd"),
    ("redis://:{}@cache", "letmein"),
    ("https://h/cb?token={}&page=2", "abcdefgh"),
    ("Server=db;Password={};", "letmein"),
    ("https://{}@git.example.test/a/b.git", generated(40, HEX)),
    ("https://{}:x-oauth-basic@git.example.test", generated(40, HEX)),
    ("https://oauth2:{}@git.example.test", generated(40, HEX)),
    ("https://hooks.slack" + ".com/services/T0/B0/{}", generated(24)),
    ("Server=db;Pwd={};User Id=me", "letmein"),
    ("AccountName=shop;AccountKey={};Suffix=x", "abcd+efgh=="),
    ("host=db password={} dbname=shop", "letmein"),
    # Headers
    ("Authorization: Bearer {}", "abc123def456"),
    ("curl -H 'Cookie: session={}' x", "Hunter2secret99"),
    ("-H 'Authorization: Basic {}'", "bWU6eHl6enk="),
    ('{{"Authorization": "token {}"}}', generated(40, HEX)),
    ("X-Api-Key: {}", generated(32, HEX)),
    # Command lines
    ("--password {} -v", "letmein"),
    ("--token={}", "abcdefgh"),
    ("curl -u me:{} h", "letmein"),
    ("mysql -u root -p{} shop", "letmein"),
    ("curl h \\\n  --user 'me:{}'", "letmein"),
    ("tool --api-key {} run", generated(32, HEX)),
    ("sshpass -p {} ssh -p 22 h", "letmein"),
    ("docker login -u me -p {}", "letmein"),
    ("redis-cli -h cache -a {} ping", "letmein"),
    # Prose
    ("the password is {}", "swordfish"),
    ("my password for the staging db is {}, try it", "hunter2"),
    ("log in with password {}", "hunter2"),
    ("set the password to {}", "hunter2"),
    ("api key: {}", "a1b2c3d4e5"),
    ("**Password:** {}", "hunter2"),
    ("**Password**: {}", "hunter2"),
    ("pass: {}", "hunter2"),
    ("the secret is {}", "hunter2"),
    ("the password is {}", "$up3rS3cret"),
    ("the password is\n{}", "hunter2"),
    ("the password will be {}", "hunter2"),
    ("use {} as the password", "hunter2"),
    ("the password is `{}`.", "swordfish"),
    ("the password is “{}”", "two words"),
    ("the token for the droplet is {}.", generated(40, HEX)),
    ("my key is {}", generated(32, HEX)),
]

ORDINARY = [
    # Talk of secrets
    "the password is stored in Vault, and the token is expired",
    "passwords must be hashed; the password reset flow is broken",
    "pass user2 to it; the password should be unique; use email as the password hint",
    "the password is wrong. The password is case-sensitive, and the password is part of it",
    "the token count is 120000; Token cost: ~3000-5000; the token is 128-bit",
    "add a --password flag, and use --password-stdin with --token instead",
    "the key is consistency, and the secret is good tests",
    "a row is identified by 'id', and Bearer authentication is next",
    "never commit a file that starts with -----BEGIN RSA PRIVATE" + " KEY----- to this repository",
    "the signature is now `(sessionID string)`",
    # Other keys and tokens
    "the cache key is user:1234:cart",
    "the key is user:1234:cart",
    f"CACHE_KEY={generated(40, HEX)}",
    "max_tokens=100000 key=name primary key: user_id",
    "PASSWORD_MIN_LENGTH=12 TOKEN_URL=https://h/t SECRET_NAME=prod-db-2 PasswordAuthentication=no",
    # References and placeholders
    "password: $password",
    "PASSWORD=$DB_PASSWORD and api_key=os.environ[name]",
    'password: "${{ secrets.DB }}" TOKEN=$(cat t) PASSWORD=%DB_PASS% PWD=/home/me',
    "postgres://app:${PASSWORD}@db and postgres://user:password@db",
    "API_KEY=<your key> API_KEY=your_key_here API_KEY=sk-... PASSWORD=****",
    "Authorization: Bearer $TOKEN, or Authorization: Bearer YOUR_API_TOKEN",
    "PASSWORD=\nUSER=me",
    "password:\n  rule2:\n    min: 8",
    # Code
    "login(password=password, token=self.token, secret=read_secret())",
    'sorted(rows, key=itemgetter(1)); {"key": "shift+pageup"}; SKIP_PASS=1',
    "def check(password: str, token: Optional[str] = None):",
    'password = input("Password: ") + str("x")',
    'if password == "": fetch(url, { credentials: "include" })',
    '{"password": "Enter your password"}',
    # Hashes, ids, paths and names
    *(f"it broke in {generated(length, HEX)}" for length in (7, 12, 32, 40, 64)),
    "order 123e4567-e89b-12d3-a456-426614174000",
    "integrity sha512-" + generated(86) + "==",
    "the call toolu_" + generated(24),
    f"/var/folders/ab/{generated(30).lower()}/T/tmp.{generated(10)}",
    f"https://docs.example.test/d/{generated(44)}/edit",
    "src/components/UserProfileSettingsDialog/useOAuth2TokenRefreshHandler.test.tsx",
    "db/migrate/20260302101500_add_index_to_orders.rb",
    "git switch fix/PROJ-1234-Retry-S3-upload-v2 && git push -u origin main:main",
    "use sk-learn-compatible-estimators and npm_config_registry",
    "see http://localhost:3000/@me and git@example.com:a/b.git",
    "docker run -u 1000:1000 mysql -p3306:3306; mysql -u root -p shop",
    "keep\tthe  spacing\r\n",
]


@pytest.mark.parametrize(("frame", "secret"), LABELLED, ids=[frame for frame, _ in LABELLED])
def test_a_secret_is_masked_by_its_label(frame, secret):
    masked = frame.format(MASK)
    assert mask(frame.format(secret)) == masked
    assert mask(masked) == masked


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


@pytest.mark.parametrize("newline", ["\n", r"\n", " "])
@pytest.mark.parametrize("kind", ["PRIVATE KEY", "RSA PRIVATE KEY", "PGP PRIVATE KEY BLOCK"])
def test_a_private_key_is_masked_even_if_cut_short(kind, newline):
    start = newline.join([f"-----BEGIN {kind}-----", generated(64), "abc"])
    assert mask(f"use {start}") == f"use {MASK}"
    assert mask(f"use {start}{newline}-----END {kind}----- here") == f"use {MASK} here"


def test_a_no_break_space_does_not_hide_a_label():
    assert mask("password:\xa0hunter2") == f"password: {MASK}"


def test_nearly_all_random_tokens_are_masked():
    tokens = [generated(32, seed=seed) for seed in range(500)]
    assert sum(mask(token) == MASK for token in tokens) >= 495


@pytest.mark.parametrize(
    "piece",
    [
        "a",
        "a1",
        " ",
        '"',
        "key=",
        "key ",
        'password="',
        "password=“",
        "token:",
        "a://b:",
        "<pwd>",
        "sk-",
        "curl -u",
        "mysql ",
    ],
)
def test_a_long_run_of_anything_takes_no_time(piece):
    cues = " key :// </ value= curl  mysql the password "
    started = time.process_time()
    mask(cues + piece * (100_000 // len(piece)))
    assert time.process_time() - started < 3  # a quadratic pattern takes minutes


PIECES = st.sampled_from(
    [
        *KEYS,
        MASK,
        *" \n\"'`=:;,&@/.<>\\",
        *("password", "api_key", " is ", "hunter2", "letmein", "https://", "</", "--", "Bearer "),
        *(frame.format(secret) for frame, secret in LABELLED),
    ]
)


@given(st.lists(PIECES).map("".join) | st.text())
def test_masking_twice_changes_nothing_more(text):
    assert mask(mask(text)) == mask(text)


def test_a_label_that_a_mask_uncovers_is_read_too():
    assert "letmein" not in mask("redis-cli -a letmein ping" * 2)


@given(st.text(), st.text(), st.sampled_from(KEYS))
def test_a_key_is_masked_whatever_is_around_it(before, after, key):
    assert key not in mask(f"{before} {key} {after}")


@given(st.sampled_from(ORDINARY), st.sampled_from(LABELLED))
def test_a_labelled_secret_is_masked_after_ordinary_text(text, case):
    frame, secret = case
    assert mask(f"{text}\n\n{frame.format(secret)}") == f"{text}\n\n{frame.format(MASK)}"


@given(st.text(HEX, min_size=7, max_size=64) | st.uuids().map(str))
def test_a_hash_or_uuid_with_no_label_is_left_alone(name):
    assert mask(f"look at {name}") == f"look at {name}"
