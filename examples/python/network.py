"""Fits a network to half of a table, and scores the other half: python3 network.py TABLE.csv"""

import sys

import nmc
import pandas as pd

frame = pd.read_csv(sys.argv[1])
training = frame.sample(frac=0.5, random_state=1)
result = nmc.network(training, edges=5)
held_out = nmc.apply(result, frame.drop(training.index)).transformed

edges = result.edges[["source", "target", "mc", "spearman", "correlation"]].copy()
pairs = zip(edges.source, edges.target, strict=True)
edges["held_out"] = [held_out[source].corr(held_out[target]) for source, target in pairs]
print(edges.round(2).to_string(index=False))
