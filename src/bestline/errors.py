"""The one error that bad data raises."""


class DataError(ValueError):
    """The data cannot give the answer asked for. The message names the cause and the mend."""
