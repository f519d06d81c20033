"""Written by tools/fit_ranker.py. Fit them again; do not tune them by hand."""

PLAIN = {
    "bias": -1.122,
    "relevance": 0.471,
    "keywords": 0.432,
    "context": 0.903,
    "whole": 0.625,
    "alone": 0.252,
    "length": 0.030,
    "speaker": 0.490,
    "date": 1.211,
    "when": 0.588,
    "asking": -0.118,
}

WITH_WORDS = {
    "bias": -2.167,
    "relevance": 0.205,
    "keywords": 0.234,
    "context": 1.030,
    "whole": 0.431,
    "alone": 0.230,
    "length": 0.004,
    "speaker": 0.431,
    "date": 1.081,
    "when": 0.589,
    "asking": -0.158,
    "own_words": 0.910,
    "with_the_last": 0.382,
    "with_those_around": 1.277,
}
