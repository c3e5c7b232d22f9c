import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from alcurio_gui.learn.basis import Basis, Bumps, far_apart
from alcurio_gui.learn.design import OptimalDesign, lead, likelihoods
from alcurio_gui.learn.logistic import Logistic
from alcurio_gui.learn.logspace import probabilities
from tests.problems import seeds


def plain_variances(points, weights, targets, stakes):
    precision = np.eye(targets.shape[1])
    for point, weight in zip(points, weights, strict=True):
        precision += weight * np.outer(point, point)
    return stakes * [target @ np.linalg.solve(precision, target) for target in targets]


@given(seeds, st.integers(0, 12))
def test_rank_one_updates_give_the_gains_that_inverting_anew_gives(seed, labels):
    rng = np.random.default_rng(seed)
    points, weights = 3 * rng.normal(size=(labels + 6, 4)), rng.uniform(0, 0.25, labels + 6)
    targets = rng.normal(size=(7, 4)), rng.random(7)
    design = OptimalDesign(
        points[:labels], weights[:labels], points[labels:], weights[labels:], *targets
    )

    def left(rows):
        return plain_variances(points[rows], weights[rows], *targets)

    known = list(range(labels))
    at_first = left(known).sum()
    for candidate in rng.permutation(6)[:4]:
        falls = np.array([left(known) - left([*known, labels + k]) for k in range(6)]) / at_first
        np.testing.assert_allclose(design.gains_by_target(np.arange(6)), falls, atol=1e-9)
        np.testing.assert_allclose(design.gains, falls.sum(axis=1), atol=1e-9)
        design.take(candidate)
        known.append(labels + candidate)


@given(seeds, st.integers(2, 6))
def test_the_lead_is_the_gap_between_the_two_largest_shares(seed, classes):
    evidence = np.random.default_rng(seed).integers(1, 5, (classes, 20)).astype(float)
    shares = np.sort(evidence / evidence.sum(axis=0), axis=0)
    np.testing.assert_allclose(lead(evidence), shares[-1] - shares[-2], atol=1e-12)


def test_a_rare_class_is_most_doubtful_at_its_own_share_and_not_at_a_half():
    rare = np.array([0.5, 0.1, *[0.05] * 8])
    assert rare.mean() == 0.1
    assert lead(likelihoods(np.stack([1 - rare, rare]))).argmin() == 1


def test_bumps_give_the_gaussian_kernel_at_their_centres():
    points = np.random.default_rng(0).normal(size=(50, 3))
    squares = cdist(points, points[:9], "sqeuclidean")
    width = 2 * np.median(np.sort(squares[:9], axis=1)[:, 1])
    found = Bumps.around(points[:9])(points)
    np.testing.assert_allclose(found @ found[:9].T, np.exp(-squares / width), atol=1e-6)


def test_points_far_apart_reach_every_cluster_and_take_no_copy():
    points = np.repeat([[0.0], [0.1], [5], [9]], [50, 50, 2, 1], axis=0)
    assert far_apart(points, 3).ravel().tolist() == [0, 9, 5]
    assert len(far_apart(points, 80)) == 4


def test_familiarity_follows_the_kernels_count_of_labels_nearby():
    pool = np.arange(30.0)[:, None]  # So few that each is a bump's centre, 1 from the next.
    labelled, rng = np.array([3, 4, 5, 20]), np.random.default_rng(0)
    nearby = np.exp(-((pool - labelled) ** 2) / 2).sum(axis=1)
    found = Basis.of(pool, True, rng).familiarity(np.arange(30), labelled)
    np.testing.assert_allclose(found, nearby / (nearby + 4), atol=1e-6)
    assert (Basis.of(pool, False, rng).familiarity(np.arange(30), labelled) == 1).all()


def test_of_many_features_the_basis_keeps_the_directions_that_vary():
    rng = np.random.default_rng(0)
    pool = rng.normal(size=(200, 5)) @ rng.normal(size=(5, 300))
    found = Basis.of(pool, curved=False, rng=rng).points
    assert found.shape == (200, 41)
    np.testing.assert_allclose(found @ np.linalg.lstsq(found, pool)[0], pool, atol=1e-8)


def test_of_more_features_than_items_the_basis_has_the_principal_components():
    rng = np.random.default_rng(0)
    pool = rng.normal(size=(60, 5)) * [5, 4, 3, 2, 1] @ rng.normal(size=(5, 900))
    pool -= pool.mean(axis=0)
    found = Basis.of(pool, curved=False, rng=rng).points[:, 1:] / (2 * 0.03) ** 0.5
    expected = pool @ np.linalg.svd(pool, full_matrices=False)[2][:40].T
    np.testing.assert_allclose(np.abs(found), np.abs(expected), atol=1e-2)


@given(seeds, st.integers(2, 5), st.sampled_from([0.03, 100.0]))
def test_a_logistic_model_of_many_features_ends_where_its_gradient_is_zero(seed, classes, strength):
    rng = np.random.default_rng(seed)
    y = np.arange(rng.integers(classes, 200)) % classes
    x = rng.normal(size=(len(y), 120)) * rng.uniform(0, 4, 120) + 0.2 * y[:, None]
    predict = Logistic(strength).fit(x, y, classes)
    slopes = predict(np.eye(120)) - predict(np.zeros((1, 120)))
    misses = probabilities(predict(x)) - (y == np.arange(classes)[:, None])
    free = slice(classes == 2, None)
    np.testing.assert_allclose((misses @ x + slopes / strength)[free], 0, atol=2e-3)
    np.testing.assert_allclose(misses.sum(axis=1), 0, atol=2e-3)


def test_the_automatic_c_is_100_for_two_features_and_never_below_its_floor():
    assert [Logistic().strength(features) for features in (2, 40, 6_000)] == [100, 0.03, 0.03]
