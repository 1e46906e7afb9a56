"""The k-mers of a sequence, as numbers."""

from dnabarcode.arrays import Array, Bases
from dnabarcode.kernels import kernel
from dnabarcode.sequences import MISSING


@kernel
def list_words(bases: Bases, size: int, words: Array) -> int:
    """Write each word of `size` known bases into `words`, two bits a base, and return how many there are."""
    mask = (1 << 2 * size) - 1
    word = known = count = 0
    for base in bases:
        known = known + 1 if base < MISSING else 0
        word = (word << 2 | base & 3) & mask
        words[count] = word
        count += known >= size
    return count


@kernel
def reverse_word(word: int, size: int) -> int:
    """The reverse complement of a word of up to 16 bases."""
    word = ~word
    word = (word >> 2 & 0x33333333) | (word & 0x33333333) << 2
    word = (word >> 4 & 0x0F0F0F0F) | (word & 0x0F0F0F0F) << 4
    word = (word >> 8 & 0x00FF00FF) | (word & 0x00FF00FF) << 8
    word = (word >> 16 & 0x0000FFFF) | (word & 0x0000FFFF) << 16
    return word >> 32 - 2 * size
