"""Add a column of mentions to a `datasets.Dataset`.

python examples/with_datasets.py MODEL REVIEWS.jsonl OUT.parquet
"""

import sys

from datasets import Dataset, Features, List, Value

import spectral_absa

model, source, target = sys.argv[1:]
extract = spectral_absa.ModelOptions(model).open()
reviews = Dataset.from_json(source)

# Name the type: it can't be inferred from a first batch with nothing found.
span = {"text": Value("string"), "start": Value("int64"), "end": Value("int64")}
mention = {"aspect": span, "opinion": span, "sentiment": Value("string"), "score": Value("float64")}
reviews.map(
    lambda texts: {"mentions": extract(list(texts))},
    input_columns="text",
    batched=True,
    features=Features({**reviews.features, "mentions": List(mention)}),
    new_fingerprint="mentions",  # or the whole model is hashed ...
    keep_in_memory=True,  # ... to name a cache file
    load_from_cache_file=False,
).to_parquet(target)
