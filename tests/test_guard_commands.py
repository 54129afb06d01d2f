"""Where a guard's words count as a command, and how a guard is written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handoff.formats.clauses import Guard, clauses_of, with_guards
from handoff.formats.guards import fault_of, telltales_of
from handoff.hooks.breaches import runs
from handoff.hooks.shell import commands_in
from handoff.sessions.remembering import forbids_something


def is_refused(line, words="cargo publish"):
    guard = Guard(words)
    assert not fault_of(guard)
    has_telltales = all(text in line for text in telltales_of(guard))
    return has_telltales and any(runs(command, guard) for command in commands_in(line))


# In these lines, CP stands for the guard's words.
RUN = r"""
CP
CP --dry-run 2>&1 | tail -5
cd crate&&CP
make || CP
make;CP;
yes | CP
make &\nCP &
make &&\n  CP
cargo \\n  publish
cargo   "publish"
\CP
~/.cargo/bin/CP
cargo.exe publish
> out.log CP
A=1 B="x y" C=$(date) CP
sudo -E -u builder env -u HOME A=1 nice -n 5 timeout -k 1 30s CP
nohup CP &> log &
time -p CP
time (CP)
command CP
! CP
ls | xargs -n 1 -I {} CP -p {}
find . -name Cargo.toml -execdir CP \;
uv run --with x -- CP
pnpm --filter web exec CP
bash -euo pipefail -c 'make && CP' name
sudo sh -lc "CP"
eval "CP"
(cd crate; CP)
{ make; CP; } > log
echo $(CP)
echo "it said: $(CP)"
git commit -m "Never run `CP`"
out=`CP`
echo ${A:-$(CP)}
diff <(CP) old
if CP; then echo ok; fi
if [[ -f a && ( $b =~ ^(x|y)$ ) ]]; then :; else CP; fi
for c in a b; do CP -p $c; done
for ((i = 0; i < 3; i++)); do CP; done
while read c; do CP; done < list
case $1 in (a|b) make ;; *) CP ;; esac
ship() { CP; }; ship
echo $((1 << 2)); CP
echo a#b $# ${#x}; CP
make # it's built\nCP
cat <<A <<-'B'\nit's\nA\n\t"\n\tB\nCP
a=$(cat <<END\ntext\nEND); CP
cat <<END && CP\ntext\nEND
git commit -m "$(cat <<'END'\nIt's (nearly) "done\nEND\n)" && CP
"""
NOT_RUN = r"""
git commit -m "CP"
git commit -m 'make && CP'
git commit -m "one\nCP\ntwo"
git commit -m "say \"x\"; CP"
git commit -m "Never run \`CP\` or \$(CP)"
git commit -m 'Never run `CP` or $(CP)'
git commit -m "$(cat <<'END'\nDon't (ever)\nCP\n`CP`\nEND\n)"
echo $'it\'s; CP'
echo CP
echo a \; CP
echo a \\n CP
echo $(date) CP
echo `date` CP
echo ${A:-x; CP}
echo then CP
echo x 2>&1 CP
grep -rn "CP" . | head
rg 'a|CP'
# CP
make # and; CP
cat <<END\nCP\nEND
cat <<\END\nCP\nEND
cat << "THE END"\nEND\nCP\nTHE END
cat <<END-1\nEND\nCP\nEND-1
cat <<END\n END\nCP\nEND
cat <<A; cat <<B\nA\nCP\nB
cat <<END\nCP
cat <<END\nEND)\nCP\nEND
bash -nc 'CP'
bash -c "echo a \\; CP"
cat <<< "CP"
cargo publisher
cargo publish-all
my-CP
cargo help publish
"CP"
CMD="CP"
TOOL=CP
steps=(CP)
steps=(\n CP\n)
alias ship='CP'
ship() { CP; }
function ship {\n CP\n}
for word in CP; do echo $word; done
for word in \\n CP; do :; done
case $a in\n x) echo CP ;;\nesac
[[ -n $a && CP ]]
command -v CP
sudo -u CP
sudo -l CP
man CP
xargs echo CP
find . -exec echo CP \;
bash -n -c 'CP'
bash -c 'echo CP'
bash -c 'echo $0' CP
bash run.sh -c 'CP'
python -c 'CP'
ssh builder CP
handoff note x --guard 'CP'
CP "unclosed
CP; echo $(date
CP )
CP &&
if true; then CP
; CP
"""


def lines_of(table):
    return [
        line.replace("CP", "cargo publish").replace("\\n", "\n").replace("\\t", "\t")
        for line in table.strip().split("\n")
    ]


@pytest.mark.parametrize("line", lines_of(RUN))
def test_words_that_a_shell_would_run(line):
    assert is_refused(line)


@pytest.mark.parametrize("line", lines_of(NOT_RUN))
def test_words_that_it_would_not(line):
    assert not is_refused(line)


@pytest.mark.parametrize(
    ("guard", "refused", "passed"),
    [
        ("prisma migrate reset", "npx -y prisma@latest migrate reset", "npx prisma migrate dev # not reset"),
        ("prisma migrate reset", "yarn prisma migrate reset", "npm install prisma migrate reset"),
        ("pip install", "python3.12 -m pip install x", "uv pip install x"),
        ("pip", "pip list", "command -v pip"),
        ("sudo pip install", "sudo pip install x", "pip install sudo"),
        ("git push --force", "git push --force origin", "git push --force-with-lease"),
        ("git push --force", "git push origin main --force", "git push origin -- --force"),
        ("git commit --no-verify", "git commit -m x --no-verify", "git commit -m '--no-verify'"),
        ("git push --force", "git -C api -c a.b=c --no-pager push origin --force", "git -C push log --force"),
        ("git -C api push", "git -C api push", "git -C web push"),
        ("cargo publish", "cargo +nightly publish", "cargo --help publish"),
        ("npm publish", "npm --workspace web publish", "npm --workspace publish test"),
        ("pnpm publish", "pnpm -r --filter web publish", "pnpm --filter publish build"),
        ("kubectl delete", "kubectl -n prod delete pod a", "kubectl -n delete get pods"),
        ("terraform apply", "terraform -chdir=infra apply", "terraform -chdir=apply plan"),
        ("make deploy", "make deploy", "make -n deploy"),
        ("python -c", "python -c pass", "python tool.py -c settings"),
        ("./scripts/reset.sh", "bash scripts/reset.sh", "bash -n scripts/reset.sh"),
        ("scripts/reset.sh", "cd scripts && ./reset.sh", "tests/reset.sh"),
        ("./bin/deploy", "bin/deploy now", "yarn deploy"),
        ("manage.py flush", "python manage.py flush", "cat manage.py flush"),
        ("FORCE=1 make deploy", "A=1 FORCE=1 make deploy", "FORCE=10 make deploy"),
        ("rm -rf data", "rm -rf 'data'", "rm -rf data2"),
        ("psql -c 'DROP TABLE a'", 'psql -c "DROP TABLE a"', "echo psql -c 'DROP TABLE a'"),
    ],
)
def test_other_guards(guard, refused, passed):
    assert (is_refused(refused, guard), is_refused(passed, guard)) == (True, False)


PIECES = [*"'\"\\<>|&;(){}#`$\n =", "<<E", "E", "cargo publish", "sh -c ", "eval ", "case ", "in ", "for ", "if ", "[["]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_no_text_in_single_quotes_is_run_and_none_fails_the_reader(text):
    commands_in(text)
    assert not is_refused("echo '{}'".format(text.replace("'", "'\\''")))


@pytest.mark.parametrize("line", ["$(" * 5000, "eval " * 5000, "sudo " * 5000, "find -exec " * 5000])
def test_endless_nesting_goes_through(line):
    assert not is_refused(line + "cargo publish")


@pytest.mark.parametrize(
    ("clause", "guards"),
    [
        ("Guard: `a b`", [("a b", "")]),
        ('**Guard:** "a b". Ask first.', [("a b", "")]),
        ("(Guard: `a b`)", [("a b", "")]),
        ("Guard: `a b`, `c d` and `e.f` in src/. When: x", [("a b", ""), ("c d", ""), ("e.f", "src/")]),
        ("Guard: `a b` in `my docs/`. Guard: `` `x` `` in .", [("a b", "my docs/"), ("`x`", ".")]),
        ("Guard: `a b` in `src/` (`app.py:1`)", [("a b", "src/")]),
        ("Guard: a b", []),
        ("Guard: `a b", []),
        ("Guard: `a b` under `src/`", []),
        ("Guard: `a b` in", []),
        ("Guard: `a b` in the tests", []),
    ],
)
def test_a_clause(clause, guards):
    assert clauses_of(f"It fails. {clause}").guards == guards


@pytest.mark.parametrize(
    ("typed", "guard"),
    [
        ("cargo publish", ("cargo publish", "")),
        ("`cargo publish`", ("cargo publish", "")),
        ("a.b in src/", ("a.b", "src/")),
        ("`a.b` in src/", ("a.b", "src/")),
        ("for x in y in `my docs`", ("for x in y", "my docs")),
        ("git commit -m 'all in one'", ("git commit -m 'all in one'", "")),
    ],
)
def test_a_flag_needs_no_backticks(typed, guard):
    assert clauses_of(with_guards("It fails", [typed])).guards == [guard]


@pytest.mark.parametrize(
    "prompt",
    ["Never run `cargo publish`", "ok, don't ever use yarn", "You must never push to main.", "절대 배포하지 마"],
)
def test_a_ban(prompt):
    assert forbids_something(prompt)


@pytest.mark.parametrize(
    "prompt", ["Never mind", "The test never ends", "Never seen that", "It starts, but never returns", "Say 'never do'"]
)
def test_no_ban(prompt):
    assert not forbids_something(prompt)
