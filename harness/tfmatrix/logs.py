"""Make a message the same from run to run, so that it can be matched, compared and published."""

import re

MAX_LENGTH = 1500
_FRAME = re.compile(r'^\s*(File ".*", line \d+|\S+\.py:\d+ )')
_NOISE = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\x1b\[[0-9;]*[A-Za-z]", ""),
        (r"\b0x[0-9a-fA-F]{6,}\b", "0x..."),
        (r"(__(?:inference|forward|backward)_[\w.<>-]*?)_\d+\b", r"\1"),
        (r"\b(\w*(?:cond_true|cond_false|while_body|while_cond|cluster))(?:_\d+)+", r"\1"),
        (r"\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|(?<=_)[0-9a-f]{32}\b", "<id>"),
        (r"\b(_AnonymousVar|__autograph_generated_file|tmp(?=\w{8}\b))\w+", r"\1"),
        # Keras quotes a layer's whole configuration before it names the cause.
        (r"(?<=config=)\{.*?\}(?=\.\s+Exception encountered)", "{...}"),
        (r"\bid=\d+", "id=<id>"),
        (r"\b\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d+: (?=[IWEF] )", ""),
    )
]
_FATAL = re.compile(
    r"Check failed|^(\S+ \S+ )?F\d* .*\] |LLVM ERROR|Assertion .* failed|terminate called"
    r"|UNREACHABLE executed|double free|corrupted|free\(\): "
)
_LOG_PREFIX = re.compile(r"^(?:\S+ \S+ F |F\d{4} \S+ +\d+ )(?:\S*/)?")


def tidy(message: str) -> str:
    """Put a message on one line, without the stack traces that TensorFlow folds into it."""
    kept = []
    frame_indent: int | None = None
    for line in message.splitlines():
        indent = len(line) - len(line.lstrip())
        if _FRAME.match(line):
            frame_indent = indent
        elif frame_indent is None or indent <= frame_indent:  # deeper lines are the frame's source
            frame_indent = None
            kept.append(line)
    text = " ".join(kept)
    for pattern, replacement in _NOISE:
        text = pattern.sub(replacement, text)
    text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    if len(text) > MAX_LENGTH:
        return f"{text[: MAX_LENGTH * 2 // 3]} [...] {text[-MAX_LENGTH // 3 :]}"
    return text


def fatal_line(log: str) -> str:
    """What a dying process said of its death, without the time and the thread."""
    lines = log.splitlines()
    for i, line in enumerate(lines):
        if _FATAL.search(line):
            reason = lines[i + 1 : i + 2] if line.startswith("terminate called") else []
            return " ".join([_LOG_PREFIX.sub("", line), *reason])
    return ""
