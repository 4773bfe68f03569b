"""Prints the bytes and tokens of pairs of files, and what the second of each pair saves.

Usage: count-tokens.py TOKENIZER FOLDER

FOLDER has a NAME.before and a NAME.after for each pair. TOKENIZER is a model's name on Hugging Face.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

from tokenizers import Tokenizer


@dataclass
class Size:
    bytes: int = 0
    tokens: int = 0

    def add(self, other: "Size") -> None:
        self.bytes += other.bytes
        self.tokens += other.tokens


def size_of(file: Path, tokenizer: Tokenizer) -> Size:
    content = file.read_bytes()
    return Size(len(content), len(tokenizer.encode(content.decode()).ids))


def report(name: str, before: Size, after: Size) -> None:
    bytes_saved = 1 - after.bytes / before.bytes
    tokens_saved = 1 - after.tokens / before.tokens
    print(
        f"{name}: {before.bytes} bytes, {bytes_saved:.1%} saved; {before.tokens} tokens, {tokens_saved:.1%} saved; "
        f"the difference is {before.bytes - after.bytes} bytes, {before.tokens - after.tokens} tokens"
    )


def main(tokenizer_name: str, folder: Path) -> None:
    tokenizer = Tokenizer.from_pretrained(tokenizer_name)
    total_before = Size()
    total_after = Size()
    for file in sorted(folder.glob("*.before")):
        before = size_of(file, tokenizer)
        after = size_of(file.with_suffix(".after"), tokenizer)
        report(file.stem, before, after)
        total_before.add(before)
        total_after.add(after)
    report("all together", total_before, total_after)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
