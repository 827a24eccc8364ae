"""A real tuning job: a support vector classifier of scikit-learn's handwritten digits."""

import functools

import numpy as np
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

from benchmarks.models.tastes import Floats
from benchmarks.models.writing import integer, real, variable
from benchmarks.simulators.simulator import Simulator

_KERNELS = ["linear", "rbf", "poly"]
_TRAINING_COUNT, _TEST_COUNT = 400, 600  # Small, so that an evaluation takes about 5 ms.


@functools.cache
def _digits() -> tuple[Floats, Floats, Floats, Floats]:
    """Principal components of the training and the test images, then the labels of each."""
    images, labels = load_digits(return_X_y=True)
    sizes = {"train_size": _TRAINING_COUNT, "test_size": _TEST_COUNT}
    training, test, *answers = train_test_split(
        images / 16, labels, **sizes, stratify=labels, random_state=0
    )
    projection = PCA(svd_solver="full").fit(training)
    return projection.transform(training), projection.transform(test), *answers


def _trained(
    components: float, kernel: float, c: float, gamma: float, degree: float
) -> tuple[float, float]:
    """The percentage of test images that are misread, and how many numbers the model stores."""
    training, test, training_labels, test_labels = _digits()
    kept = slice(int(components))
    model = SVC(C=c, kernel=_KERNELS[int(kernel)], gamma=gamma, degree=int(degree), coef0=1)
    model.fit(training[:, kept], training_labels)
    return 100 * np.mean(model.predict(test[:, kept]) != test_labels), model.support_vectors_.size


def _classifier(*columns: Floats) -> list[Floats]:
    return list(np.transpose(list(map(_trained, *columns))))


CLASSIFIER = Simulator(
    name="classifier",
    variables=[
        integer("components", 4, 48, log=True),
        variable("kernel", "categorical", choices=_KERNELS),
        real("c", 0.01, 100, log=True),
        real("gamma", 0.001, 3, log=True, when='kernel != "linear"'),
        integer("degree", 2, 5, when='kernel == "poly"'),
    ],
    minimize=["error", "size"],
    function=_classifier,
    is_slow=True,
)
