"""A plan holds only digests of a step's items. An item's input is evaluated again when its Task is due.

Keeping the inputs would cost memory for Tasks that may not exist for days. Evaluating one item at a time would be
quadratic, since each evaluation begins with the whole `forEach` list and the outputs that the step reads. So items are
evaluated a batch ahead, and the limits on a step's items and data allow fewer than a hundred batches.
"""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from reeve.api.limits import MIB
from reeve.api.stored import digest
from reeve.api.v1alpha1.workflow_status import Batches
from reeve.engine.kinds.interface import Item
from reeve.engine.workflow.memo import Slot

BATCH_BYTES = 1 * MIB
BATCH_ITEMS = 500
WORK_KEY_BYTES = len(digest()) // 2

# Evaluates the items at the given indexes, each only when it is asked for. It may raise Fault or OutputLost.
ItemSource = Callable[[Sequence[int]], Iterator[Item]]


@dataclass(frozen=True)
class Plan:
    """The work keys of a step's or a compensation's items, and the identity of them all together."""

    identity: str
    packed_works: bytes
    # For each of a step's items, how many equal items come before it.
    occurrences: Sequence[int]
    # The work keys of superseded Tasks that the items go on from.
    earlier_works: frozenset[str] = frozenset()
    batches: Batches | None = None

    @classmethod
    def of(cls, identity: str, works: Iterable[str], occurrences: Iterable[int] = ()) -> "Plan":
        return cls(identity, bytes.fromhex("".join(works)), array("H", occurrences))

    @property
    def size(self) -> int:
        return len(self.packed_works) // WORK_KEY_BYTES

    @property
    def works(self) -> list[str]:
        return self.packed_works.hex(" ", WORK_KEY_BYTES).split()


class Batch:
    """Evaluated items by index, up to a limit on their number and size."""

    def __init__(self) -> None:
        self.items: dict[int, Item] = {}
        self._bytes = 0

    @property
    def is_full(self) -> bool:
        return self._bytes >= BATCH_BYTES or len(self.items) >= BATCH_ITEMS

    def offer(self, index: int, item: Item) -> None:
        """Keep the item, unless the batch is full."""
        if not self.is_full:
            self.items[index] = item
            self._bytes += item.size


def batched(source: ItemSource, slot: Slot) -> ItemSource:
    """Return a source that takes items from the batch in `slot`, and evaluates another batch when one is missing."""

    def items(indexes: Sequence[int]) -> Iterator[Item]:
        batch: Batch = slot.find() or Batch()
        for position, index in enumerate(indexes):
            if index not in batch.items:
                batch = slot.put(_next_batch(source, indexes[position:]))
            yield batch.items[index]

    return items


def _next_batch(source: ItemSource, indexes: Sequence[int]) -> Batch:
    batch = Batch()
    for index, item in zip(indexes, source(indexes), strict=True):
        batch.offer(index, item)
        if batch.is_full:
            break
    return batch
