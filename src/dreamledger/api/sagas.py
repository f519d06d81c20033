"""The methods for sagas."""

from dreamledger.api.calling import Caller


class SagasMethods(Caller):
    pass
