"""The same work with plain scikit-learn. `jobs` is its own parallel option."""

from itertools import combinations, product

import numpy as np
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import Pipeline
from joblib import Parallel, delayed
from scipy.special import logit
from sklearn import metrics
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.linear_model import ElasticNet, LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.multioutput import ClassifierChain
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import Normalizer, QuantileTransformer, StandardScaler

from riskwright.models.learners import searched
from riskwright.models.learners.catalogue import LEARNERS, sklearn_logistic
from riskwright.models.multilabel.samplers import resample
from riskwright.models.splitting import inner_splits, seed_for
from riskwright.validation.schemes.resampling import Apparent, CrossValidation
from speed import ours


def elastic_net(frame, jobs):
    """glmnet's scale differs from scikit-learn's by the response's deviation, in the ridge part."""
    x, y, grid = StandardScaler().fit_transform(ours.terms(frame)), frame.y.to_numpy(), []
    for penalty, share in product(ours.PENALTIES, ours.SHARES):
        alpha = penalty * (share + (1 - share) / y.std())
        grid.append({"alpha": [alpha], "l1_ratio": [penalty * share / alpha]})
    folds = frame.filter(regex="^fold").to_numpy().T
    splits = [(np.flatnonzero(f != k), np.flatnonzero(f == k)) for f in folds for k in range(1, 6)]
    found = GridSearchCV(
        ElasticNet(), grid, scoring="neg_mean_squared_error", cv=splits, n_jobs=jobs
    )
    return -found.fit(x, y).best_score_


def _pipeline_settings(name, candidate, shape):
    settings = {key: value for key, value in candidate.items() if key not in ours.STEPS}
    steps = {
        "quantile": (StandardScaler(), QuantileTransformer(n_quantiles=200)),
        "knn_impute": (SimpleImputer(strategy="median"), KNNImputer(weights="distance")),
        "normalise": ("passthrough", Normalizer()),
        "smote": ("passthrough", SMOTE(random_state=0)),
        "pca": ("passthrough", PCA("mle")),
    }
    chosen = {step: [options[int(candidate[step])]] for step, options in steps.items()}
    return chosen | {"learner": [LEARNERS[name].build(*shape, 0, **settings)]}


def search(frame, jobs):
    """Our candidates and folds, chosen among by the AUC, as an SVM gives no risks."""
    x, y, found = ours.terms(frame).to_numpy(), frame.y.to_numpy(int), []
    outer = [Apparent(len(y)).split(0), *map(CrossValidation.of(y, None, 5, 1, 1).split, range(5))]
    empty = [(step, "passthrough") for step in ours.STEPS]
    pipeline = Pipeline([*empty, ("rescale", StandardScaler()), ("learner", LogisticRegression())])
    for name, own in ours.LEARNERS.items():
        ladders = {step: [0.0, 1.0] for step in ours.STEPS}
        ladders |= {"smote": [0.0]} if name == "gaussian_process" else {}
        ladders |= {key: [value] for key, value in LEARNERS[name].fixed.items()}
        ladders |= LEARNERS[name].search_values | {
            key: [value] for key, value in (own or {}).items()
        }
        candidates = searched._draw(ladders, ours.TUNING["random"], seed_for(1, name))
        grid = [_pipeline_settings(name, candidate, x.shape) for candidate in candidates]
        for split in outer:
            splits = inner_splits(y[split.train], None, 3, seed_for(1, "", split.name))
            model = GridSearchCV(pipeline, grid, scoring="roc_auc", cv=splits, n_jobs=jobs)
            model.fit(x[split.train], y[split.train])
            if split is not outer[0]:
                found.append(model.score(x[split.test], y[split.test]))
    return np.mean(found)


def _risks(x, y, new):
    if len(set(y)) < 2:
        return np.full(len(new), y.mean())
    return sklearn_logistic(C=np.inf, max_iter=500).fit(x, y).predict_proba(new)[:, 1]


def _label_risks(method, x, y, new):
    if method == "label_powerset":
        sets, codes = np.unique(y, axis=0, return_inverse=True)
        chances = np.column_stack([_risks(x, codes == k, new) for k in range(len(sets))])
        return chances / chances.sum(axis=1, keepdims=True) @ sets
    if method == "classifier_chain":
        return (
            ClassifierChain(sklearn_logistic(C=np.inf, max_iter=500)).fit(x, y).predict_proba(new)
        )
    if method == "ml_knn":
        return np.column_stack(
            [p[:, 1] for p in KNeighborsClassifier(10).fit(x, y).predict_proba(new)]
        )
    if method == "homer":
        risks, owners = (
            np.ones((len(new), y.shape[1])),
            KMeans(3, random_state=0).fit_predict(y.T * 1.0),
        )
        for labels in (np.flatnonzero(owners == k) for k in range(3)):
            inside = y[:, labels].any(axis=1)
            within = [_risks(x[inside], y[inside, label], new) for label in labels]
            risks[:, labels] = (_risks(x, inside, new) * np.array(within)).T
        return risks
    votes = np.column_stack([_risks(x, own, new) for own in y.T])
    for a, b in combinations(range(y.shape[1]), 2) if method == "label_ranking" else ():
        preferred = _risks(x[(differ := y[:, a] != y[:, b])], y[differ, a], new)
        votes[:, a] += preferred
        votes[:, b] += 1 - preferred
    return votes


def _sampled_risks(method, sampler, x, y, new):
    drawn, labels = resample(sampler, y)
    return _label_risks(method, x[drawn], labels, new)


def _recalibrated_risks(method, sampler, x, y, new):
    def margins(rows, others):
        risks = _sampled_risks(method, sampler, x[rows], y[rows], others)
        return risks if method == "label_ranking" else logit(risks.clip(1e-6, 1 - 1e-6))

    inner, outer = np.empty(y.shape), margins(slice(None), new)
    for train, test in KFold(3, shuffle=True, random_state=0).split(x):
        inner[test] = margins(train, x[test])
    return np.column_stack([_risks(inner[:, [k]], own, outer[:, [k]]) for k, own in enumerate(y.T)])


def _cell(method, sampler, x, y, test, recalibrated):
    fit = _recalibrated_risks if recalibrated and sampler != "none" else _sampled_risks
    for rows in (np.ones(len(x), bool), ~test):
        risks = fit(method, sampler, x[rows], y[rows], x[test])
    return [
        metrics.roc_auc_score(y[test], risks, average="macro"),
        metrics.roc_auc_score(y[test], risks, average="micro"),
        metrics.label_ranking_loss(y[test], risks),
        metrics.hamming_loss(y[test], risks >= 0.5),
        *(metrics.f1_score(y[test], risks >= 0.5, average=mean) for mean in ("micro", "macro")),
    ]


def label_grid(frame, jobs, recalibrated=False):
    """With our samplers. It gives no intervals or results by label.

    The answer is over the first three methods: the others differ in their details.
    """
    x, y = (
        StandardScaler().fit_transform(ours.terms(frame)),
        frame.filter(regex=r"^y\d").to_numpy() == 1,
    )
    cells = product(ours.METHODS, ours.SAMPLERS)
    found = Parallel(jobs)(
        delayed(_cell)(*cell, x, y, frame.test.to_numpy() == 1, recalibrated) for cell in cells
    )
    return np.mean([measures[0] for measures in found[: 3 * len(ours.SAMPLERS)]])


def label_grid_recalibrated(frame, jobs):
    """As ours is after a sampler, which distorts the risks."""
    return label_grid(frame, jobs, recalibrated=True)
