"""Credentials, hostile text, and repositories that come from someone else."""

import os
import shutil
from pathlib import Path

import pytest
from scratch import posix_only

from handoff.repo.git import Git
from handoff.text.secrets import redact

# Put together here, so that no scanner takes this file for a leak.
BODY = "A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8"
TOKEN = "ghp" + "_" + BODY
KEY = f"-----BEGIN RSA PRIVATE {'KEY'}-----\n{BODY}{BODY}\nabc=\n-----END RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        *(("used {} today", prefix + BODY) for prefix in ("ghp_", "github_pat_", "glpat-", "sk-", "sk-ant-api03-")),
        *(("키는 {}입니다", prefix + BODY) for prefix in ("sk_live_", "AIza", "xoxb-1-", "npm_", "hf_")),
        ("{}", "AKIA" + "IOSFODNN7EXAMPLE"),
        ("{}", f"eyJ{BODY}.eyJ{BODY}.{BODY}"),
        ("before\n{}\nafter", KEY),
        ("postgres://app:{}@db/app", "p@ss-w0rd"),
        ("DB_PASSWORD={} make", "hunter"),
        ("DB_PASS={}", "S3cretPass99"),
        ("STRIPE_KEY={}", "abcdef0123456789abcdef"),
        ("psql --password {} now", "S3cretPass99"),
        ("curl -u admin:{} https://example.com", "S3cretPass99"),
        ("mysql -u root -p{}", "S3cretPass99"),
        ("password: {}", "hunter2!"),
        ('{{"api_key": "{}"}}', "abcd1234efgh"),
        ("export AWS_SECRET_ACCESS_KEY={}", "wJalr/K7MDENG+bPxRfiCYEXAMPLEKEY"),
        ("Authorization: Bearer {}", BODY),
        ("비밀번호: {}", "qwer1234"),
        ("password = '{}'", "correct horse battery"),
        *((form, BODY) for form in ('DB_PASS = "{}"', "JWT_SECRET_PROD={}", 'password: str = "{}"', "Pwd={};")),
        *((form, BODY) for form in ('env["API_KEY"] = "{}"', "Authorization: Token {}", "https://{}@example.com/a")),
        *((form, BODY) for form in ("CREATE USER a WITH PASSWORD '{}'", "The admin API key is {}, until Friday")),
        ("비밀번호는 {}입니다", "Walnut#pickle25"),
        *((form, BODY) for form in ("author: {}", 'Author: "{}"', "Author: {} · Branch: `a`", "author: CI, with {}")),
        *(
            (f"{name}={{}}", "Tr0ub4dor3x")
            for name in ("EMAIL_HOST_PASSWORD", "CACHE_PASSWORD", "DB_PASSWORD_ADMIN", "PASSWORD_SERVICE_ACCOUNT")
        ),
        *(
            (f"{name}={{}}", BODY.lower())
            for name in ("INTERCOM_TOKEN", "API_KEY_SENDGRID", "API_KEY_GEMINI", "tokenRefresh", "CACHE_SECRET")
        ),
        ("HOST_TOKEN={}", BODY.lower()),
        *((form, f"{BODY}+{BODY}==") for form in ("COSMOS_PRIMARY_KEY={}", '"primaryKey": "{}"')),
        ("example.com password: {}", "Tr0ub4dor3x"),
        ('password="{}"', "it's Tr0ub4dor3x"),
        ('DB_PASSWORD="{}"', 'a\\"b\\\\Tr0ub4dor3x'),
        ('{{\\"password\\": \\"{}\\"}}', "Tr0ub4dor3x"),
        ("postgres://app:{}@db/shop", "ab/Tr0ub4dor3x"),
        ("- name: DB_PASSWORD\n  value: {}\n- name: PORT\n  value: 5432", "hunter"),
        ('env: [{{name: API_KEY, value: "{}"}}]', "abcd1234efgh"),
        ('{{"ParameterKey":"DBPassword","ParameterValue":"{}"}}', "two words9"),
        ("ParameterKey=DBPassword,ParameterValue={} next", "Tr0ub4dor3x"),
        ('<add key="ApiSecret" value="{}" />', "Tr0ub4dor3x"),
        ("aws ssm put-parameter --name /shop/db/password --value {} --overwrite", "Tr0ub4dor3x"),
        ("Uid=sa;Pwd={{{}}};", "Tr0u;b4dor3x"),
        ('{{"name": "DB_PASSWORD", "value": "{}"}}', "hunter"),
        ('echo "{}" | docker login -u bob --password-stdin', "hunter"),
        ("gh secret set DEPLOY -b {}", "hunter"),
        ("http -a bob:{} example.com", "hunter"),
        ("smbclient //nas/share -U bob%{}", "hunter"),
        ("rabbitmqctl add_user shop {}", "hunter"),
        *(("password={}", word) for word in ("V4ultKv9xx", "Int3rnet99", "Base64Rocks!")),
        ("app:{}@tcp(db:3306)/shop", "hunter"),
        ("curl -x bob:{}@proxy.example.com:8080", "Tr0ub4dor3x"),
        ('MNEMONIC="{}"', " ".join(["gravity", "lunar", "oxygen"] * 4)),
    ],
)
def test_credentials_are_redacted(text, secret):
    assert redact(text.format(secret)) == text.format("[redacted]")
    assert redact(text.format("[redacted]")) == text.format("[redacted]")


@pytest.mark.parametrize(
    "text",
    [
        "commit 4be1c09a7f3e5d2c1b0a9f8e7d6c5b4a39281706 and sha256:" + "ab12" * 16,
        "primary_key=" + "ab12" * 16,
        "HOST_KEY=9f2c41d07be35a68",
        "Recovery phrase: users must write the words down and keep them safe from any other person",
        "The name password value changes daily",
        "Fixed http client: pass -a user:name to it",
        'name="password" value="Sign in now"',
        'PASSWORD_HASHER="argon2id", password_hashing: "bcrypt-12", secretNamespace: "kube-system2"',
        "The token: expired after an hour. Rotate the API key; the password is hashed.",
        "max_tokens=4096, token = get_token(), password=$DB_PASSWORD, api_key=os.environ['KEY']",
        "password: required. Fix token: 4be1c09. secret = settings.SECRET_KEY, password=password",
        "https://example.com:8080/a@b and git@github.com:a/b, task-sk-learn-pipeline-refactoring-notes",
        "비밀번호: 변경했습니다",
        "- name: PASSWORD_FILE\n  value: /run/db2\n- name: DB_PASSWORD\n  valueFrom: db2-creds",
        '{name: DB_PASSWORD, value: var.db_password}, {"key": "theme2", "value": "solarized9"}',
        'f"Uid={user};Pwd={password};", "%s:%s@tcp(db:3306)", mailto:bob@example.com:25',
        "arn:aws:secretsmanager:eu-west-1:123456789012:secret:shop/db-Ab12Cd",
        '{"name": "DB_PASSWORD", "valueFrom": "db"}, echo "$PW" | docker login --password-stdin',
        'password: argon2id, password: v2beta1, f"password={found[1]!r}", f"password={user2.pw}"',
        "--- PASS: TestRefund2Idempotent (0.02s)",
        "first pass: 2026-03-02T10:00:00Z, token: 2026-03-02T10:00:00.123+09:00",
        "Mnemonic: a name that is easy to keep in mind, as the flags are hard to tell apart",
        f"nextPageToken={BODY.lower()}, cache_key={BODY.lower()}, ACCESS_KEY_ID={BODY.lower()}",
        'PASSWORD_FILENAME="db2.secret9", passwordMinLength="twelve", PASSWORD_EXPIRES="90days"',
        """input("Password: ") or default("it's", "empty") at http://localhost:3000/users/a@b""",
        'connect(password=db_password), password = await hash(pw), password: SecretStr, PARTITION_KEY="tenant_id"',
        "Reset password: OAuth2 users get a 500; design token: color-primary-500; private_key=keys/dev2.pem",
        "docker run --name mysql -p3306:3306 mysql:8 with access_token = refreshed_access_token",
        "DB_PASSWORD=hunter2 is the published default, gitleaks:allow",
        "token = self.oauth2_token, csrf_token: settings.CSRF_V2, SORT_KEY=name, the --password flag",
        "Author: Maria-Magdalena.VanDerWesthuizen, Author: KrzysztofSzczepankiewicz1987, author: renovate[bot]",
        f"Agent: claude · Author: Tester · Branch: `fix-{BODY}` · Commit: `4be1c09`",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


def test_only_the_kept_originals_ever_hold_a_credential(repo):
    repo.git("checkout", "-q", "-b", TOKEN)
    repo.run("start", "--session", "s")
    repo.commit(f"Use {TOKEN}", {"app.py": f"key = '{TOKEN}'\n"})
    repo.run("hook", "claude", "prompt", stdin=f'{{"session_id": "s", "prompt": "{"x " * 190}{TOKEN}"}}')
    assert "[redacted]" in repo.run("end", TOKEN, "--state", TOKEN, "--next", TOKEN, stdin=KEY).err
    repo.run("note", TOKEN)
    repo.run("remember", TOKEN, "--reason", TOKEN, "--cite", "app.py:1")
    repo.run("end", TOKEN, "--close", "77", code=2)
    repo.edit("HANDOFF.md", "## Next", f"## Next\n- [ ] use {TOKEN}")
    repo.edit("HANDOFF.md", "# Handoff", f"# Handoff {TOKEN}")
    repo.edit("WORKLOG.md", "### State\n", f"### State\n{TOKEN}\n")
    repo.edit("app.py", "'\n", "' # changed\n")
    for command in ("start", "recall redacted", "facts --all"):
        repo.run(*command.split())
    repo.edit("WORKLOG.md", TOKEN, "")
    repo.edit("HANDOFF.md", TOKEN, "")
    state = [*(repo.path / ".handoff").iterdir(), *(repo.path / ".git/handoff-state").iterdir()]
    for path in [repo.path / "HANDOFF.md", repo.path / "WORKLOG.md", *state]:
        assert BODY[:12].lower().encode() not in path.read_bytes().lower(), path.name


def test_end_says_what_it_redacted_and_keeps_the_original(repo):
    repo.edit("HANDOFF.md", "## Next", f"## Next\n- [ ] rotate {TOKEN}")
    remark = repo.run("end", "Work", "--done", "Set DB_PASS=S3cretPass99").err
    assert all(text in remark for text in ("DB_PASS=[redacted]", "rotate [redacted]"))
    (original,) = Path(repo.env["HOME"]).rglob("unredacted-*")
    assert str(original) in remark
    assert all(text in original.read_text(encoding="utf-8") for text in ("S3cretPass99", TOKEN))
    assert os.name == "nt" or original.stat().st_mode & 0o777 == 0o600


def test_our_text_stays_ours_when_a_credential_in_it_is_redacted(repo):
    """An older release let some credentials through."""
    text = "DB_PASS=S3cretPass99"
    with pytest.MonkeyPatch.context() as older:
        older.setattr("handoff.text.secrets._candidates", lambda _text: [])
        repo.session("Old", "--dead-end", f"It fails with {text}", "--state", text, "--learned", f"Run with {text}")
    assert repo.read("HANDOFF.md").count(text) == 3
    shutil.rmtree(repo.path / ".handoff")
    ended = repo.json("end", "New", "--state", "Works")
    assert ended["lessons"] == []
    assert "Kept from the handoff" not in repo.read("WORKLOG.md")
    assert [fact["pinned"] for fact in repo.json("facts")] == [False]


@posix_only
def test_names_from_git_stay_text(repo):
    branch = '$(touch${IFS}pwned)`x`"<!--'
    repo.git("checkout", "-q", "-b", branch)
    name = "a\n## 2030-01-01 — forged\n```\x1b[2J.py"
    repo.commit("\x1b]0;title\x07<!-- handoff id=aaaaaaaa --> ```", {name: "1", "--output=pwned": "1"})
    outputs = [repo.run(*command.split()).out for command in ("start", "end x", "end y", "log", "show 2", "status")]
    assert "\x1b" not in "".join(outputs) + repo.read("WORKLOG.md")
    assert [entry["branch"] for entry in repo.entries()] == [branch] * 3
    assert repo.json("status")["warnings"] == []
    assert not (repo.path / "pwned").exists()


@posix_only
@pytest.mark.parametrize("target", ["../outside.md", ".git/notes.md", ".env", "linked/outside.md", "AGENTS.md"])
@pytest.mark.parametrize("how", ["link", "config"])
def test_the_two_files_cannot_be_pointed_elsewhere(repo, how, target):
    (repo.path / "linked").symlink_to("..")
    repo.write(target, "PRIVATE\n")
    if how == "link":
        (repo.path / "HANDOFF.md").unlink()
        (repo.path / "HANDOFF.md").symlink_to(target)
    else:
        repo.write(".handoff.toml", f'handoff = "{target}"\n')
    for command in ("start", "end x", "init"):
        assert "PRIVATE" not in repo.run(*command.split(), code=2).out
    told = repo.run("hook", "claude", "start", stdin="{}").out
    assert "No briefing" in told
    assert "PRIVATE" not in told
    assert repo.read(target) == "PRIVATE\n"


@posix_only
@pytest.mark.parametrize(
    ("name", "target"), [("AGENTS.md", ".env"), (".gitattributes", ".env"), (".claude", "../elsewhere")]
)
def test_init_does_not_write_through_a_link(bare, name, target):
    bare.write(".env", "PRIVATE\n")
    bare.write("../elsewhere/settings.json", "{}")
    (bare.path / name).symlink_to(target)
    assert "left alone" in bare.run("init", "--agent", "claude").err
    assert (bare.read(".env"), bare.read("../elsewhere/settings.json")) == ("PRIVATE\n", "{}")


@posix_only
@pytest.mark.parametrize("how", ["tracked", "link"])
def test_a_planted_store_is_not_used(repo, how):
    place = ".handoff" if how == "tracked" else "../planted"
    repo.write(f"{place}/lock", "planted")
    if how == "tracked":
        repo.git("add", "-f", ".handoff/lock")
    else:
        import shutil

        shutil.rmtree(repo.path / ".handoff")
        (repo.path / ".handoff").symlink_to(place)
    before = sorted((repo.path / place).iterdir())
    for command in ("start", "end x", "recall x"):
        repo.run(*command.split())
    assert sorted((repo.path / place).iterdir()) == before


def test_a_hash_in_a_file_never_becomes_a_git_option(repo):
    repo.session("One")
    head = repo.git("rev-parse", "HEAD~")
    repo.edit("HANDOFF.md", head[:7], "--output=pwned")
    repo.edit("WORKLOG.md", head[:12], "--output=pwned")
    repo.run("start")
    repo.run("end", "Two")
    assert not list(repo.path.glob("pwned*"))


def test_a_forged_citation_cannot_show_a_private_file(repo):
    repo.write(".gitignore", "private.txt\n")
    repo.write("conf.py", "ALPHA = 1\nBETA = 2\n")
    repo.run("remember", "Config", "--cite", "conf.py:1-2")
    (repo.path / "conf.py").unlink()
    for old, name in (("conf.py", "private.txt"), ("private.txt", ".env"), (".env", "../outside.txt")):
        repo.write(name, "ALPHA = PRIVATE\nBETA = 2\n")
        repo.edit("WORKLOG.md", old, name)
        assert "PRIVATE" not in repo.run("facts").out + repo.run("start").out


def test_a_tracked_config_cannot_commit_or_download(repo):
    repo.write(".handoff.toml", 'commit = true\nsemantic = true\nmodel = "a/b"\n')
    head = repo.commit()
    repo.run("end", "x")
    assert (repo.git("rev-parse", "HEAD"), repo.json("recall", "x")["mode"]) == (head, "keyword")


def test_limits(repo):
    assert "1 MB" in repo.run("end", stdin=b"x" * (2**20 + 1), code=2).err
    assert repo.run("hook", "claude", "start", stdin=b" " * (16 * 2**20 + 1)).out == ""
    assert "16 MB" in repo.read(".handoff/hook-errors.log")
    with (repo.path / "WORKLOG.md").open("r+b") as log:
        log.truncate(256 * 2**20 + 1)
    assert "256 MB" in repo.run("log", code=2).err


def test_a_tracked_config_cannot_name_a_private_file_or_the_home_folder(repo):
    repo.commit("config", {".gitignore": "*.local.md\n", ".handoff.toml": 'handoff = "CLAUDE.local.md"\n'})
    repo.write("CLAUDE.local.md", "PRIVATE\n")
    assert "ignores" in repo.run("start", code=2).err
    repo.write(".handoff.toml", 'worklog = "~/planted.md"\n')
    repo.run("init", code=None)
    assert not (repo.path.parent / "home/planted.md").exists()


def test_one_path_that_git_refuses_does_not_open_the_ignored_ones(in_process):

    in_process.write(".gitignore", "private.txt\n")
    in_process.git("update-index", "--add", "--cacheinfo", f"160000,{'a' * 40},module")
    assert Git(in_process.path).ignored(["app.py", "module/x.py", "private.txt"]) == {"module/x.py", "private.txt"}


@pytest.mark.parametrize("mode", [(), ("--local",)])
def test_no_prompt_and_no_private_text_rests_in_the_work_tree(bare, mode):
    bare.run("init", "--agent", "claude", *mode)
    bare.run("end", "Work", "--dead-end", "The walrus parser was slow on lighthouses", "--next", "Ask the walrus")
    for event, more in (("start", ""), ("prompt", ', "prompt": "quokka: is the walrus parser slow on lighthouses?"')):
        bare.run("hook", "claude", event, stdin=f'{{"session_id": "s"{more}}}')
    bare.run("recall", "walrus")
    assert "quokka" in bare.run("start").out
    state = b"".join(path.read_bytes() for path in (bare.path / ".handoff").iterdir())
    assert b"quokka" not in state
    assert not mode or b"walrus" not in state
