"""Written by tools/fit_ranker.py. Fit them again; do not tune them by hand."""

PLAIN = {
    "bias": -1.556,
    "relevance": 0.564,
    "keywords": 0.753,
    "context": 1.169,
    "alone": 0.379,
    "opens": 0.173,
    "length": 0.166,
    "speaker": 0.707,
    "date": 1.412,
    "when": 0.694,
    "asking": -0.187,
}

WITH_WORDS = {
    "bias": -2.838,
    "relevance": 0.205,
    "keywords": 0.459,
    "context": 1.251,
    "alone": 0.355,
    "opens": 0.192,
    "length": 0.110,
    "speaker": 0.671,
    "date": 1.269,
    "when": 0.689,
    "asking": -0.256,
    "own_words": 0.599,
    "with_the_last": 0.879,
    "with_those_around": 1.738,
}
