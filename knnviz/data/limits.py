"""Size limits on data."""

MAX_POINTS = 5_000  # on the board
MAX_CLASSES = 8
MAX_NEW_POINTS = 500  # new rows that the board draws

MAX_FILE_BYTES = 10 * 2**20
MAX_FILE_ROWS = 200_000
MAX_FILE_CELLS = 5_000_000  # rows times columns
MAX_ROWS = 20_000  # in a scene; a longer file is sampled
MAX_NEW_ROWS = 100_000  # in a file to predict
MAX_COLUMNS = 200
MAX_TABLE_CLASSES = 32
MAX_NAME_LENGTH = 200  # In characters.
MAX_VARIANTS = 40  # of a worksheet
MAX_BANK_VARIANTS = 300  # of each kind in a question bank
MAX_BANK_SEED = 10**12 - 1  # Too many for a student to try them all.
