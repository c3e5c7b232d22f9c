import numpy as np

from alcurio_gui.labelling import audit


def test_intervals_from_a_stratified_audit_cover_the_truth_about_a_rare_class():
    rng, held = np.random.default_rng(0), []
    is_rare = rng.random(5_000) < 0.08
    odds = rng.normal(size=5_000) + 2.2 * is_rare - 2
    chances, flagged = audit.probabilities(np.array([0 * odds, odds])), odds > 0
    truths = is_rare[flagged].mean(), flagged[is_rare].mean()
    for _ in range(300):
        drawn = rng.choice(5_000, 60, p=chances)
        quality = audit.quality(flagged, flagged[drawn], is_rare[drawn], 1 / chances[drawn])
        held.append([i.low <= truth <= i.high for i, truth in zip(quality, truths, strict=True)])
    assert chances[flagged].sum() > 0.4
    assert (np.mean(held, axis=0) > 0.92).all()


def test_with_few_audit_items_it_is_too_early_to_tell():
    flagged = np.arange(100) < 50
    assert audit.quality(flagged, flagged[48:60], np.ones(12, bool), np.ones(12)) == (None, None)
