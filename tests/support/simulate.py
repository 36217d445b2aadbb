"""Run every kind of simulation on many seeds: python -m tests.support.simulate FIRST_SEED COUNT"""

import logging
import sys
from collections import Counter

from tests.support.file_simulation import WithFiles, WithRequirements
from tests.support.queue_simulation import WithRivals
from tests.support.refund_simulation import Refunds
from tests.support.simulation import LastingTrouble, Restore, Simulation
from tests.support.standby_simulation import WithStandby


def main(first, count):
    logging.disable(logging.WARNING)  # the operator logs every planted error
    faults, endings, failed = Counter(), Counter(), []
    for seed in range(first, first + count):
        try:
            kinds = (Simulation, LastingTrouble, Restore, WithFiles, WithRequirements, Refunds, WithRivals, WithStandby)
            simulation, *others = (kind(seed).run() for kind in kinds)
        except Exception as error:
            failed.append(seed)
            print(f"seed {seed}: {type(error).__name__}: {str(error)[:200]}", flush=True)
            continue
        faults += sum((other.faults for other in others), simulation.faults)
        endings[simulation.world.status.get("reason", "Succeeded")] += 1
    print(f"faults: {dict(faults)}\nendings: {dict(endings)}\n{count - len(failed)} seeds held, {len(failed)} did not")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
