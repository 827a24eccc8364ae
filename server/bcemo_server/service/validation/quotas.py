"""Quotas: the largest inputs accepted, far above real use. docs/server/service.md lists them."""

REQUEST_BYTES = 64 * 1024 * 1024
PLAIN_REQUEST_BYTES = 4 * 1024 * 1024  # Of those that carry no problem, landscape or results.
OPEN_BYTES = 8 * REQUEST_BYTES  # Of all the large requests and replies that one server holds.
NAME_LENGTH = 200
LABELS = 32
VARIABLES = 10_000
VARIABLE_ELEMENTS = 50_000  # With arrays and permutations counted element by element.
STEPS = 10**14  # From 0 to a bound. With more, floats could not tell the steps apart.
CHOICES = 10_000
OBJECTIVES = 32
GRADES = 100
CONSTRAINTS = 1_000
DEFINITIONS = 10_000
DATA_VALUES = 2_000_000  # All of a problem's data together.
FORMULA_CHARACTERS = 500_000  # All of a problem's formulas together.
ROWS = 500_000
ROW_BYTES = 16 * 1024
EXCLUSIONS = 100
CHOICE_ENTRIES = 1_000  # Of each list in the choices for an uploaded table,
CHOICES_BYTES = 1_000_000  # and of them all.
PICTURE_BYTES = 500_000_000  # Of all of a run's pictures, as they are stored.
PICTURE_PIXELS = 1_000_000_000  # Of those that one request leaves to the server to shrink.
LINK_LENGTH = 2000
MAGNITUDE = 1e100  # Of real bounds and knapsack figures, whose sums must stay finite.
WHOLE_MAGNITUDE = 2**53

POPULATION = 20_000
POPULATION_NUMBERS = 10_000_000  # The population times the numbers held for each solution.
GENERATIONS = 1_000_000  # Of each search.
QUERIES = 1_000
QUERY_SIZE = 100
ANSWER_PAIRS = QUERY_SIZE * (QUERY_SIZE - 1) // 2
RUN_PAIRS = 100_000
ANSWERS = 2_000
SHORTLIST = 100
SCORED_OPTIONS = 10_000
FOLDS = 20
PARTICIPANTS = 5_000
WEIGHT = 1_000_000
RUN_TOKENS = 10_000
TOKEN_SECONDS = 36_525 * 86_400

TERMS = 2_200_000  # Of all of a landscape's objectives: enough for two of every order at N = 20.
TERM_ORDER = 32
BATCH_FACTORS = 20_000_000_000  # A batch's solutions times the variables of all terms.
ANALYSED_VARIABLES = 26
ANALYSED_VALUES = 2**27  # The objectives times 2^N.
LISTED_PARETO_SET = 10_000
POINT_BYTES = 3_600_000

# A reply holds a page, or a run with a query or with solutions, and a stock client takes 4 MiB.
RUN_BYTES = 1_800_000
SOLUTIONS_BYTES = 2_000_000
PAGE_BYTES = 4_000_000
EXPORT_BYTES = 3_850_000  # Of evaluations, whose page token may hold many attributes' names.
WORKBOOK_CELLS = 200_000  # Of evaluations, in a reply.
# Under the surrogate strategy, where each proposal's time grows with these.
SURROGATE_INPUTS = 200
SURROGATE_OUTCOMES = 60
SURROGATE_EVALUATIONS = 10_000
