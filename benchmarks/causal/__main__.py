from argparse import ArgumentParser

from benchmarks.causal.accuracy import classifiers, factors
from benchmarks.causal.inputs import train
from benchmarks.causal.speed import command, speed

PARTS = {part.__name__: part for part in (train, classifiers, factors, speed, command)}

parser = ArgumentParser(description="The others need the model that `train` leaves in .cache/causal.")
parser.add_argument("parts", nargs="+", choices=PARTS)
for name in parser.parse_args().parts:
    PARTS[name]()
