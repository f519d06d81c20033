"""The methods for sagas."""

from dreamledger.api.calling import Caller, Group, Method
from dreamledger.features.sagas import operations as operations


class _Saga(Caller):
    generate = Method(operations.GENERATE)
    critique = Method(operations.CRITIQUE)
    instruct = Method(operations.INSTRUCT)
    import_ = Method(operations.IMPORT)
    validate = Method(operations.VALIDATE)
    show = Method(operations.SHOW)
    list = Method(operations.LIST)
    animus = Method(operations.ANIMUS)


class SagasMethods(Caller):
    saga = Group(_Saga)
