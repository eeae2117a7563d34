"""Dask collections give the in-memory fit, locally and on a cluster of two processes."""

import os
from contextlib import nullcontext
from functools import partial
from itertools import pairwise

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose

from prcomp_py import prcomp, prcomp_irlba, princomp, progress
from tests.tables import assert_same_fit, assert_sdev_promise, make_table

VALUES = make_table("plain", 1, 9000, 5)
FRAME = pd.DataFrame(VALUES, pd.RangeIndex(100, 9100), list("abcde"))


def in_parts(frame, edges=(0, 0, 1, 3, 3, 4000, 9000)):
    pieces = [frame.iloc[a:b] for a, b in pairwise(edges)]
    return dd.from_delayed([dask.delayed(piece) for piece in pieces], meta=frame.iloc[:0])


@pytest.mark.parametrize("chunks", [(9000, 5), (700, 2), ((0, 1, 2, 0, 8997), 5)], ids=str)
@pytest.mark.parametrize("kind", ["plain", "graded", "offset", "constant"])
def test_any_chunking(kind, chunks):
    values = make_table(kind, 1, 9000, 5)
    fit = prcomp(da.from_array(values, chunks), rank=3, signs="textbook")
    assert dask.is_dask_collection(fit.x)
    assert_same_fit(fit, prcomp(values, rank=3, signs="textbook"), tolerance=1e-8)


@pytest.mark.parametrize("shape", [(7, 4), (6, 3000), (1, 3)])
def test_small_and_wide_arrays(shape):
    values = make_table("plain", 1, *shape)
    assert_same_fit(prcomp(da.from_array(values, 3), rank=2), prcomp(values, rank=2))


def test_chunks_of_unknown_height():
    lazy = da.from_array(VALUES, (1000, 5))
    assert_same_fit(prcomp(lazy[lazy[:, 0] > 0]), prcomp(VALUES[VALUES[:, 0] > 0]))


def test_frames_keep_their_labels():
    fit, expected = prcomp(in_parts(FRAME), scale=True), prcomp(FRAME, scale=True)
    assert_same_fit(fit, expected)
    assert str(fit) == str(expected)
    assert fit.x.compute().index.tolist() == FRAME.index.tolist()
    assert_same_fit(fit.flip(2), expected.flip(2))
    predicted = expected.predict(in_parts(FRAME.iloc[:, ::-1].assign(note="text")))
    assert dask.is_dask_collection(predicted)
    assert_allclose(predicted.compute(), expected.x, atol=1e-10)
    assert_allclose(princomp(in_parts(FRAME)).scores.compute(), princomp(FRAME).scores, atol=1e-9)
    assert_allclose(prcomp_irlba(in_parts(FRAME), 2).sdev, prcomp(FRAME).sdev[:2])


@pytest.mark.parametrize("action", ["omit", "exclude"])
@pytest.mark.parametrize("as_array", [False, True])
def test_gaps(action, as_array):
    frame = FRAME.copy()
    frame.iloc[[0, 5000], [1, 3]] = np.nan
    local = frame.to_numpy() if as_array else frame
    lazy = da.from_array(local, ((1, 999, 8000), 5)) if as_array else in_parts(frame)
    fit, expected = prcomp(lazy, na_action=action), prcomp(local, na_action=action)
    assert_same_fit(fit, expected)
    assert fit.na_action.tolist() == expected.na_action.tolist()
    assert fit.x.compute().index.tolist() == expected.x.index.tolist()


@pytest.mark.parametrize("rank", [2, None])
def test_interpretation_computes_what_it_needs(rank):
    fit, expected = prcomp(in_parts(FRAME), rank=rank), prcomp(FRAME, rank=rank)
    assert_allclose(fit.individuals().cos2, expected.individuals().cos2, atol=1e-9)


def test_errors_name_the_place():
    frame = FRAME.copy()
    frame.loc[7100, "d"] = np.inf
    with pytest.raises(ValueError, match="row 7100, column 'd' is inf"):
        prcomp(in_parts(frame))
    with pytest.raises(ValueError, match=r"row 7000 .*column 3 .*is inf"):
        prcomp(da.from_array(frame.to_numpy(), 2000), na_action="omit")
    with pytest.raises(ValueError, match=r"cannot rescale.*'flat'"):
        prcomp(in_parts(FRAME.assign(flat=0.1)), scale=True)
    with pytest.raises(TypeError, match="column 'note' holds text"):
        prcomp(in_parts(FRAME.assign(note="x")))
    with pytest.raises(ValueError, match="no rows"):
        prcomp(in_parts(FRAME, (0, 0, 0)))
    with pytest.raises(ValueError, match=r"GB of memory.*prcomp_irlba"):
        prcomp(da.zeros((10**6, 10**6), chunks=(10**5, 10**6)))


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as workers:
        yield workers


@pytest.fixture
def parquet(cluster, tmp_path):
    dd.from_pandas(FRAME, npartitions=8).to_parquet(tmp_path / "table")
    with Client(cluster):
        yield dd.read_parquet(tmp_path / "table")


def test_on_a_cluster(parquet, capfd):
    assert_same_fit(prcomp(parquet, scale=True), prcomp(FRAME, scale=True))
    assert "Completed" not in "".join(capfd.readouterr())


def test_a_watcher_sees_progress_on_a_cluster(parquet, capfd, monkeypatch):
    monkeypatch.setattr(progress, "is_watched", lambda: True)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0.001)
    assert_same_fit(prcomp(parquet), prcomp(FRAME))
    assert capfd.readouterr().out == ""


def die_once(marker, partition):
    if len(partition) and partition.index[0] > 6000 and not marker.exists():
        marker.touch()
        os._exit(1)
    return partition


def test_a_killed_worker_changes_nothing(parquet, tmp_path):
    marker = tmp_path / "killed"
    fit = prcomp(parquet.map_partitions(partial(die_once, marker), meta=FRAME.iloc[:0]))
    assert marker.exists()
    np.testing.assert_array_equal(fit.rotation, prcomp(parquet).rotation)
    assert_same_fit(fit, prcomp(FRAME))


def shuffled(frame):
    return dd.from_pandas(frame, npartitions=6).shuffle("store")


def merged(frame):
    stores = dd.from_pandas(pd.DataFrame({"store": np.arange(40)}), npartitions=3)
    left = dd.from_pandas(frame.rename_axis("id").reset_index(), npartitions=6)
    return left.merge(stores, on="store", broadcast=False).map_partitions(by_id)


def by_id(partition):
    return partition.set_index("id")


def grouped(frame):
    lazy = dd.from_pandas(frame.rename_axis("id").reset_index(), npartitions=6)
    return lazy.groupby("id").mean(split_out=4)


def in_a_new_order_each_time(frame):
    lazy = dd.from_pandas(frame, npartitions=6)
    return lazy.map_partitions(lambda part: part.sample(frac=1), meta=frame.iloc[:0])


@pytest.fixture(params=["default", "cluster"])
def scheduler(request):
    is_cluster = request.param == "cluster"
    with Client(request.getfixturevalue("cluster")) if is_cluster else nullcontext():
        yield


@pytest.mark.parametrize("reorder", [shuffled, merged, grouped, in_a_new_order_each_time])
def test_no_result_depends_on_the_order_within_a_partition(reorder, scheduler):
    frame = FRAME.assign(f=FRAME["a"] + 1e-7 * make_table("noise", 5, 9000, 1)[:, 0])
    weights = pd.Series(np.arange(9000) % 7, frame.index, float)
    lazy = reorder(frame.assign(store=np.arange(9000) % 40, w=weights))
    table, options = lazy.drop(columns=["store", "w"]), {"scale": True, "signs": "largest"}

    fit, expected = prcomp(table, rank=2, **options), prcomp(frame, rank=2, **options)
    assert_sdev_promise(fit.sdev, expected.sdev)
    assert_allclose(*(f.outliers(2).sort_index().astype(float) for f in (fit, expected)), atol=1e-8)
    assert_allclose(*(f.supplementary(weights).numeric.cor for f in (fit, expected)), atol=1e-10)
    with pytest.raises(ValueError, match="can't go by position"):
        fit.supplementary(weights.to_numpy())

    expected = prcomp(frame, rank=2, weights=weights, **options)
    for given in (lazy["w"], weights):
        fit = prcomp(table, rank=2, weights=given, **options)
        assert_allclose(fit.sdev, expected.sdev, rtol=1e-8)
    assert_allclose(*(f.individuals().contrib.sort_index() for f in (fit, expected)), atol=1e-10)


def test_each_partitions_columns_are_taken_by_name(tmp_path):
    table = FRAME[["a", "b", "c"]].reset_index(drop=True)
    table[:4000].to_csv(tmp_path / "1.csv", index=False)
    table[4000:].iloc[:, ::-1].to_csv(tmp_path / "2.csv", index=False)
    assert_same_fit(prcomp(dd.read_csv(tmp_path / "*.csv")), prcomp(table))


def test_rows_of_unknown_number_get_distinct_labels():
    lazy = da.from_array(VALUES, (1000, 5))
    chosen, count = lazy[lazy[:, 0] > 0], (VALUES[:, 0] > 0).sum()
    assert prcomp(chosen).x.compute().index.tolist() == list(range(count))
    assert np.isnan(chosen.shape[0])


@pytest.mark.parametrize("height", [60, 9000])
@pytest.mark.parametrize("form", ["array", "frame"])
def test_weights(form, height):
    frame, weights = FRAME[:height].copy(), np.arange(height) % 4 * 1.0
    frame.iloc[7, 2] = weights[7] = np.nan
    local = frame.to_numpy() if form == "array" else frame
    lazy = da.from_array(local, 25 * height // 60) if form == "array" else dd.from_pandas(frame, 3)
    fit, expected = (prcomp(x, weights=weights, na_action="exclude") for x in (lazy, local))
    assert_same_fit(fit, expected)
    assert_allclose(*(f.outliers(2).astype(float) for f in (fit, expected)), atol=1e-8)
    weights[41] = -2
    with pytest.raises(ValueError, match=rf"row {41 if form == 'array' else 141}\b.* is -2"):
        prcomp(lazy, weights=weights, na_action="omit")


@pytest.mark.parametrize(
    "sizes", [(1e300, 3e300, 1e299), (0, 1e-300, 5e-300), (2, 0, 0), (1e-200, 1, 1e200)]
)
def test_each_partitions_weights_may_have_their_own_size(sizes):
    weights = np.repeat(sizes, 3000) * (1 + np.arange(9000) % 4)
    fit, expected = (prcomp(x, weights=weights) for x in (da.from_array(VALUES, 3000), VALUES))
    assert_allclose(fit.sdev, expected.sdev, rtol=1e-12)
    assert_allclose(*(f.individuals().contrib.to_numpy() for f in (fit, expected)), atol=1e-10)


def test_faults_beside_lazy_weights_are_named():
    weights = np.arange(9000) % 4 * 1.0
    with pytest.raises(ValueError, match=r"not all be zero.*row 0\b"):
        prcomp(da.from_array(VALUES, 3000), weights=da.zeros(9000))
    for row in (3000, 3001):
        hidden = np.ma.masked_where(np.indices(VALUES.shape)[0] == row, VALUES)
        with pytest.raises(ValueError, match=rf"row {row}\b.* is missing"):
            prcomp(da.from_array(hidden, 3000, asarray=False), weights=weights)


def test_lazy_scores_can_be_negated():
    fit, expected = prcomp(in_parts(FRAME), rank=2), prcomp(FRAME, rank=2).flip(1, 2)
    fit.rotation, fit.x = -fit.rotation, -fit.x
    assert_allclose(fit.individuals().coord, expected.x, atol=1e-10)


def test_rows_that_were_numbered_after_a_shuffle_match_nothing(scheduler):
    lazy = shuffled(FRAME.assign(store=np.arange(9000) % 40)).drop(columns="store")
    numbered = lazy.repartition(npartitions=1).reset_index(drop=True)
    for table in (numbered, lazy.to_dask_array(lengths=True)):
        with pytest.raises(ValueError, match="shuffled by Dask"):
            prcomp(table).supplementary(numbered["a"])


def test_rows_read_from_files_go_by_position(tmp_path):
    FRAME[:4000].to_csv(tmp_path / "1.csv", index=False)
    FRAME[4000:].to_csv(tmp_path / "2.csv", index=False)
    lazy, expected = dd.read_csv(tmp_path / "*.csv"), prcomp(FRAME).supplementary(FRAME["a"])
    for column in (lazy["a"], FRAME["a"].to_numpy()):
        assert_allclose(prcomp(lazy).supplementary(column).numeric.cor, expected.numeric.cor)


def test_lazy_weights_of_any_kind():
    weights = 1.0 + np.arange(9000) % 4
    lazy, lazy_weights = dd.from_pandas(FRAME.assign(w=weights), 3), da.from_array(weights, 1000)
    for table, given in [
        (lazy.drop(columns="w"), lazy[["w"]]),
        (lazy.drop(columns="w"), lazy_weights),
        (da.from_array(VALUES, (700, 5)), lazy_weights),
    ]:
        assert_same_fit(prcomp(table, weights=given), prcomp(FRAME, weights=weights))
