"""The methods for dreams."""

from dreamledger.api.calling import Caller


class DreamMethods(Caller):
    pass
