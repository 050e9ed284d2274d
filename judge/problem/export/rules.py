"""The comparison rules of gavel, for judges that lack them."""
import math
import re

BOM = b"\xef\xbb\xbf"
NUMBER = re.compile(rb"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?")
SLACK, INFINITE = 1e-15, 1e300


def near(error):
    def same(found, expected):
        if max(abs(found), abs(expected)) > INFINITE:
            return min(found, expected) > INFINITE or max(found, expected) < -INFINITE
        low, high = sorted((expected * (1 - (error + SLACK)), expected * (1 + (error + SLACK))))
        return abs(found - expected) <= error + SLACK or low <= found <= high
    return numbers(same)


def within(error):
    return numbers(lambda found, expected: found == expected or abs(found - expected) <= error + SLACK)


def numbers(same):
    return lambda found, expected: NUMBER.fullmatch(found) and same(float(found), float(expected))


def same_letters(found, expected):
    return found.lower() == expected.lower()


# The other checkers of testlib need equal words, as integers have one spelling.
SAME_WORD = {
    "rcmp4": near(1e-4), "rcmp6": near(1e-6), "rcmp9": near(1e-9), "dcmp": near(1e-6),
    "acmp": within(1.5e-6), "rcmp": within(1.5e-6), "rncmp": within(1.5e-5),
    "yesno": same_letters, "nyesno": same_letters,
}
ONE_WORD = ("icmp", "hcmp", "yesno", "dcmp", "acmp", "rcmp")


def all_same(same, found, expected):
    return len(found) == len(expected) and all(map(same, found, expected))


def lines(text):
    return text[:-1].split(b"\n") if text.endswith(b"\n") else text.split(b"\n") if text else []


def tokens(flags, output, answer):
    absolute, relative = (float(flags[flags.index(flag) + 1]) if flag in flags else -1
                          for flag in ("float_absolute_tolerance", "float_relative_tolerance"))

    def same(found, expected):
        if max(absolute, relative) < 0 or not NUMBER.fullmatch(expected) or math.isinf(float(expected)):
            return found == expected or "case_sensitive" not in flags and same_letters(found, expected)
        distance = abs(float(found) - float(expected)) if NUMBER.fullmatch(found) else math.inf
        return distance <= absolute or relative >= 0 and distance <= relative * abs(float(expected))

    if "space_change_sensitive" in flags and re.sub(rb"\S+", b"x", output) != re.sub(rb"\S+", b"x", answer):
        return False
    return all_same(same, output.split(), answer.split())


def testlib_lines(rule, output, answer):
    expected, found = lines(answer.replace(b"\r", b"")), output.replace(b"\r", b"").split(b"\n")
    if expected and not expected[-1]:
        expected.pop()
    found += [b""] * len(expected)
    tidy = bytes.split if rule == "lcmp" else bytes
    return all(tidy(a) == tidy(b) for a, b in zip(found, expected)) and not b"".join(found[len(expected):]).strip(b" \t")


def accepts(rule, flags, output, answer):
    if output.startswith(BOM) and (answer.startswith(BOM) or rule not in ("tokens", "lines", "exact")):
        output = output[len(BOM):]
    if answer.startswith(BOM):
        answer = answer[len(BOM):]
    if rule == "tokens":
        return tokens(flags, output, answer)
    if rule in ("lines", "exact"):
        blanks = b" \t\r" if rule == "lines" else b"\r"
        found, expected = (b"\n".join(line.rstrip(blanks) for line in text.split(b"\n")) for text in (output, answer))
        return found.rstrip(b"\n") == expected.rstrip(b"\n") if rule == "lines" else lines(found) == lines(expected)
    if rule in ("fcmp", "lcmp"):
        return testlib_lines(rule, output, answer)
    found, expected = (re.findall(rb"[^ \t\r\n]+", text) for text in (output, answer))
    if rule == "uncmp":
        found, expected = sorted(found), sorted(expected)
    return all_same(SAME_WORD.get(rule, bytes.__eq__), found, expected[:1] if rule in ONE_WORD else expected)
