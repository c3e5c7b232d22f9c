"""The tasks on which samplers are compared, with their budgets.

Samplers are developed on the first half. The second is held out: it is run to report a sampler,
never to choose one. Its speech reuses the first half's clips, so only its tables are new data.
"""

from typing import NamedTuple

import numpy as np
from sklearn import datasets

import alcurio_gui as alcurio
from alcurio_gui.data.dataset import UNLABELLED, Dataset, Labels
from alcurio_gui.paths import cache_folder
from tests.problems import REAL_DATA as DATA

RARE_SHARE = 0.08


class Problem(NamedTuple):
    corpus: str  # a folder of speech, or a data set of scikit-learn's
    budget: int
    batch: int
    features: str = ""  # the feature set, for speech
    rare: str = ""  # the emotion, as listeners voted, to tell from all the others
    clips: int = 0  # how many are drawn from the corpus; 0 is all

    @property
    def name(self):
        what = [self.corpus, self.rare, self.features, str(self.clips or "")]
        return " ".join(filter(None, what))

    def dataset(self):
        """Its items, kept on disk so that all runs see the very same numbers."""
        path = cache_folder() / "samplers" / f"{self.name}.npz"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            np.savez(path, **(self._speech() if self.features else self._shipped()))
        saved = np.load(path)
        features, codes = saved["features"], saved["codes"]
        return Dataset(
            name=self.name,
            ids=np.arange(len(codes)).astype(str).astype(object),
            features=features,
            feature_names=tuple(f"f{k}" for k in range(features.shape[1])),
            labels={"label": Labels(tuple(map(str, range(codes.max() + 1))), codes)},
            speakers=saved["speakers"].astype(object) if self.features else None,
        )

    def _shipped(self):
        features, codes = getattr(datasets, f"load_{self.corpus}")(return_X_y=True)
        return {"features": features, "codes": codes}

    def _speech(self):
        data = alcurio.load(DATA / self.corpus, set=self.features)
        labels = data.labels["voted_emotion" if self.rare else "emotion"]
        codes = labels.codes
        rows = np.random.default_rng(0).permutation(np.flatnonzero(codes != UNLABELLED))
        if self.rare:
            codes = (codes == labels.classes.index(self.rare)).astype(int)
            few = round(RARE_SHARE * self.clips)
            rows = np.r_[rows[codes[rows] == 1][:few], rows[codes[rows] == 0][: self.clips - few]]
        rows = np.sort(rows[: self.clips or None])
        speakers = data.speakers[rows].astype(str)
        return {"features": data.features[rows], "codes": codes[rows], "speakers": speakers}


DEVELOPMENT = (
    Problem("crema-d", 200, 10, "builtin", rare="anger", clips=3_000),
    Problem("crema-d", 300, 20, "whisper", clips=2_400),
    Problem("emodb", 150, 10, "builtin"),
    Problem("digits", 200, 10),
    Problem("wine", 40, 2),
)
HELD_OUT = (
    Problem("crema-d", 200, 10, "whisper", rare="fear", clips=3_000),
    Problem("crema-d", 300, 20, "builtin", clips=2_400),
    Problem("emodb", 150, 10, "whisper"),
    Problem("breast_cancer", 100, 5),
    Problem("iris", 40, 2),
)
# A labelling job: once the test speakers are set aside, about 4,400 calls are left.
CALLS = Problem("crema-d", 100, 1, "builtin", rare="anger", clips=6_300)
