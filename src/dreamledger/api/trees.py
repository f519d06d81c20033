"""The methods for trees."""

from dreamledger.api.calling import Caller


class TreesMethods(Caller):
    pass
