"""A Kattis output validator for problems made under other conventions.

    adapter.py INPUT ANSWER FEEDBACK/ [SETTING=VALUE ...] [FLAG ...] < OUTPUT

interactor=PROTOCOL  run interactor/run against the submission
checker=PROTOCOL     judge the output with checker/run, which gets the flags
rule=NAME            or else compare it with the answer
points=N             what the checker believes the test is worth
partial=true         a share of the points is a score, and no wrong answer
passes=N             how often a Polygon interactor meets the submission
"""
import os
import re
import shutil
import subprocess
import sys

import rules

HERE = os.path.dirname(os.path.abspath(__file__))
ACCEPTED, REJECTED = 42, 43
INPUT, OUTPUT, ANSWER = "input", "user_out", "answer"
TESTLIB_REPLY = re.compile(
    r"^(?:(ok)\b|(wrong answer|wrong output format|unexpected eof)|points (\S+)|partially correct \((\S+)\)|(FAIL))", re.M)


def read(path):
    with open(path, "rb") as file:
        return file.read()


def append(path, text):
    with open(path, "a", encoding="utf-8") as file:
        file.write(text)


def tell(message):
    append("judgemessage.txt", message.strip()[:1024] + "\n")


def testlib_share(protocol, status, message, points):
    match = TESTLIB_REPLY.search(message)
    accepted, rejected, score, percent, failed = match.groups() if match else [None] * 5
    polygon = protocol == "polygon"
    if failed and (status or not polygon):
        sys.exit("the program reports its own failure")
    if polygon and score:
        return min(float(score) / points, 1) if points else float(float(score) > 0)
    if score or percent:
        share = float(score or percent)
        return min(share / 100, 1) if polygon or share > 1 else share
    if status == 0 if polygon else accepted:
        return 1
    if status in (1, 2, 4, 8) or not polygon and (rejected or status == 0):
        return 0
    sys.exit("exit status %d has no meaning" % status)


def consult(role):
    """Runs the checker or the interactor, and returns the share of the points that it gives."""
    protocol, points = settings[role], float(settings["points"])
    folder = os.path.join(HERE, role)
    for name in os.listdir(folder):  # it may open its data by a relative name
        if not os.path.lexists(name):
            os.symlink(os.path.join(folder, name), name)
    arguments = {
        "hustoj": [INPUT, ANSWER, OUTPUT],
        "qduoj": [INPUT, OUTPUT],
        "lemon": [INPUT, OUTPUT, ANSWER, "%g" % (points or 100), "lemon.score", "lemon.message"],
        "syzoj": [],
    }.get(protocol if role == "checker" else None, [INPUT, OUTPUT, ANSWER])
    # SIGPIPE stays ignored, so a submission that has gone does not kill the interactor.
    reply = subprocess.run([os.path.join(folder, "run")] + arguments + flags, restore_signals=False,
                           stdout=subprocess.PIPE if role == "checker" else None, stderr=subprocess.PIPE)
    status, message = reply.returncode, reply.stderr.decode("utf-8", "replace")
    tell(message)
    if status < 0 or status and protocol in ("lemon", "syzoj"):
        sys.exit("the %s failed with status %d" % (role, status))
    if protocol == "lemon":
        return float(read("lemon.score").split()[0]) / (points or 100)
    if protocol == "syzoj":
        return float(reply.stdout.split()[0]) / 100
    if protocol in ("polygon", "hydro"):
        return testlib_share(protocol, status, message, points)
    return float(status == 0)


def judge():
    append("passes.count", ".")
    number = len(read("passes.count"))
    if int(settings.get("passes", 1)) > 1:
        os.environ["HYDRO_MULTI_PASS"] = str(number)
    if "interactor" in settings:
        open(OUTPUT, "wb").close()
        share = consult("interactor")
        if share < 1 or settings["interactor"] != "polygon":
            return share
        if number < int(settings.get("passes", 1)):
            shutil.copyfile(OUTPUT, "nextpass.in")
            return 1
    else:
        with open(OUTPUT, "wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
    if "checker" in settings:
        return consult("checker")
    if rules.accepts(settings["rule"], flags, read(OUTPUT), read(ANSWER)):
        return 1
    tell("the output differs from the answer")
    return 0


input_path, answer_path, feedback = map(os.path.abspath, sys.argv[1:4])
flags, settings = sys.argv[4:], {}
while flags and re.match("(interactor|checker|rule|points|partial|passes)=", flags[0]):
    settings.update([flags.pop(0).split("=", 1)])

os.chdir(feedback)  # what a program leaves here lasts from pass to pass
for name, target in ((INPUT, input_path), (ANSWER, answer_path), ("code", os.devnull), ("user_code", os.devnull)):
    os.symlink(target, name)
share = judge()
for name in os.listdir("."):
    if name == OUTPUT or os.path.islink(name):
        os.remove(name)

if not 0 <= share <= 1:
    sys.exit("the score is out of range")
if share == 0 or share < 1 and settings.get("partial") != "true":
    sys.exit(REJECTED)
if share < 1:
    append("score_multiplier.txt", "%.12f\n" % share)
sys.exit(ACCEPTED)
