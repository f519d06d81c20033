"""Written by tools/fit_ranker.py. Fit them again; do not tune them by hand."""

PLAIN = {
    "bias": -1.528,
    "relevance": 0.565,
    "keywords": 0.764,
    "context": 1.076,
    "alone": 0.340,
    "length": 0.173,
    "speaker": 0.710,
    "date": 1.401,
    "when": 0.708,
    "asking": -0.185,
}

WITH_WORDS = {
    "bias": -2.802,
    "relevance": 0.204,
    "keywords": 0.467,
    "context": 1.189,
    "alone": 0.316,
    "length": 0.116,
    "speaker": 0.672,
    "date": 1.260,
    "when": 0.711,
    "asking": -0.259,
    "own_words": 0.703,
    "with_the_last": 0.863,
    "with_those_around": 1.645,
}
