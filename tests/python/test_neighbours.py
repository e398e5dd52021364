"""pandas, xarray, matplotlib and SciPy, given device arrays."""

import operator

import numpy as np
import pandas as pd
import pytest
import scipy.linalg
import scipy.optimize
import xarray as xr
from matplotlib.figure import Figure
from PIL import Image
from support import needs_doubles

import gpula

pytestmark = [needs_doubles, pytest.mark.filterwarnings("error:pandas takes")]
VECTOR, LABELS = np.array([1.0, -2.0, 3.0]), np.array([2, 0, 2])
MATRIX = np.array([[0.5, 2.0], [np.nan, 1.0], [3.0, 4.0]])


def lines(text):
    return [case.strip() for line in text.split("\n") for case in line.split(";") if case.strip()]


def evaluated(case, xp):
    frame = pd.DataFrame({"k": [1.0, np.nan, 3.0], "m": [4, 5, 6]}, index=list("abc"))
    x, i, matrix = map(xp.array, (VECTOR, LABELS, MATRIX))
    names = {"df": frame, "s": frame["k"].copy(), "x": x, "i": i, "X": matrix, "np": xp}
    return eval(
        case,
        {**names, "op": operator, "pd": pd, "a": xr.DataArray(matrix, dims=("t", "c")), "xr": xr},
    )


@pytest.mark.parametrize(
    "case",
    lines("""
        s * x; x * s; x < s; df * X; X * df; df - x[:2]; s / x.sum(); x.sum() - df
        (s > 1) | (x < 0); op.imul(s, x); op.isub(df, x.sum()); df[x < 0]; df.loc[x < 0]; s[x < 0]
        df.iloc[i]; df.iloc[x.argmax()]; df @ x[:2]; x @ df; X.T @ df; df @ X.T; s.where(x > 0)
        s.where(s > 1, x); df[['k']].mask(df > 2, x.sum())
        s.fillna(x[0]); df.assign(z=x, w=x < 0); pd.DataFrame({'a': x, 'b': i}); pd.DataFrame(X)
        pd.Series(x < 0); np.exp(s); np.sqrt(df); np.maximum(s, x); np.add(s, s[::-1])
        np.round(s / 3, 1); s.apply(np.exp); np.clip(s, 0, 2); np.cumsum(s); np.mean(df, axis=0)
        np.std(df, axis=1); df.agg(np.max); pd.Series([np.mean(s), np.argmax(s), np.sum(s)])
        df.astype(np.float32); np.dot(df.T, x) * s[:2]; np.sinc(x) * s; df.agg(np.nanmedian)
        np.isposinf(x) | s.isna(); np.modf(s)[0]; df.assign(z=x.sum(), w=i[0])
        np.transpose(df); np.squeeze(df[['m']]); np.flip(s); np.repeat(df.m, i); np.argsort(s)
        np.isneginf(s); pd.Series(np.polyval(x, s)); np.trim_zeros(df.m - 4)
        pd.Series(x[0], df.index); s.apply(lambda v: 2 * np.exp(v)); df.map(lambda v: np.round(v))
        df.apply(lambda r: np.clip(r.m, 0, 5), axis=1); df.apply(lambda r: np.linalg.norm(r))
    """),
)  # fmt: skip
def test_pandas_keeps_its_labels(case):
    ours, theirs = evaluated(case, gpula), evaluated(case, np)
    assert type(ours) is type(theirs)
    (pd.testing.assert_series_equal if ours.ndim == 1 else pd.testing.assert_frame_equal)(
        ours, theirs
    )


@pytest.mark.parametrize(
    "case",
    lines("""
        pd.Series([x[0], x[1]]); pd.DataFrame([{'loss': x.sum()}]); pd.DataFrame({'n': [i[0]]})
        s.apply(lambda v: v * x[0]); df.groupby('m').k.agg(lambda v: x.sum())
    """),
)  # fmt: skip
def test_a_column_of_device_scalars_is_not_silently_one_of_objects(case):
    with pytest.warns(RuntimeWarning, match=r"item\(\).*astype\(float\)"):
        ours = evaluated(case, gpula)
    assert ours.astype(float).equals(evaluated(case, np).astype(float))


@pytest.mark.parametrize("case", ["df.columns[i[1]]", "pd.RangeIndex(3)[x.argmax()]"])
def test_pandas_says_how_to_subscript_an_index(case):
    with pytest.raises(TypeError, match=r"int\(i\)"):
        evaluated(case, gpula)


@pytest.mark.parametrize("shape", [(2, 3), (3, 4, 2)])
def test_pillow_takes_an_image(shape):
    host = np.arange(np.prod(shape), dtype=np.uint8).reshape(shape)
    for view in (lambda x: x, lambda x: x.T[::-1]):
        assert (np.asarray(Image.fromarray(view(gpula.asarray(host)))) == view(host)).all()


@pytest.mark.parametrize("case", ["df.groupby(i)", "op.iadd(df, X)"])
def test_pandas_says_when_to_fetch_a_device_array(case):
    with pytest.raises(TypeError, match=r"to_numpy\(\)"):
        evaluated(case, gpula)


@pytest.mark.parametrize(
    "case",
    lines("""
        a.std('t'); a.var(); a.median('t'); a.quantile(0.3, 't'); a.argmax('t'); a.cumsum('t')
        a.rolling(t=2).mean(); a.rolling(t=2, min_periods=1).max(); a.shift(t=1); a.diff('t')
        a - a.mean('t'); np.exp(a); a.where(a > 1); a.fillna(0); a.isel(t=[0, 2]); a.clip(1, 2)
        xr.concat([a, a], 't'); a.roll(t=1); a.coarsen(c=2).sum(); a.count(); a.dot(a); a.prod('c')
        a.weighted(xr.DataArray(np.abs(x), dims='t')).mean('t'); a.round(1); a.pad(t=1); a.T
        a.assign_coords(t=[0, 1, 0]).groupby('t').mean()
        a.assign_coords(t=[0, 1, 3]).integrate('t')
    """),
)  # fmt: skip
def test_xarray_works_on_the_device(case):
    ours, theirs = evaluated(case, gpula), evaluated(case, np)
    assert isinstance(ours.data, gpula.Array) or ours.ndim == 0
    xr.testing.assert_allclose(ours.as_numpy(), theirs)


@pytest.mark.parametrize(
    "case",
    lines("""
        bar(np.arange(3), x); barh(i, x, xerr=abs(x)); bar(list('abc'), x); quiver(Z, Z)
        pie(abs(x)); quiver(x, x, x, i); errorbar(i, x, yerr=abs(x))
        fill_between(i, x, x + 1, where=x > 0); scatter(x, i, c=x, s=abs(x))
        hist(x, bins=np.arange(4)); hist(Z); boxplot(Z); stem(i, x); violinplot([x, i]); contour(Z)
        contourf(Z, levels=np.arange(7)); pcolormesh(Z); step(i, x)
        imshow(Z, vmin=Z.min(), extent=[0, x[0], 0, x[2]]); axhline(x.mean()); vlines(i, 0, x)
        hist2d(x, i); hexbin(x, i); stackplot(i, Z.T); text(x[0], x[1], f'{x[0]:.1f}')
        loglog(abs(x)); plot([x[0], x[1]]); plot(x[0], x[1], 'o'); set_xticks(i)
        set_ylim(x.min(), x.max()); spy(Z); streamplot(np.arange(2.), np.arange(3.), Z, Z)
        annotate('a', (x[0], x[1])); matshow(Z)
    """),
)  # fmt: skip
def test_matplotlib_draws_the_same(case):
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    def pixels(xp):
        canvas = FigureCanvasAgg(Figure((1, 1), 60))
        axes = canvas.figure.add_axes((0, 0, 1, 1))
        names = {"x": VECTOR, "i": LABELS, "Z": np.nan_to_num(MATRIX)}
        eval(f"axes.{case}", {"axes": axes, "np": xp} | {k: xp.array(x) for k, x in names.items()})
        canvas.draw()
        return np.asarray(canvas.buffer_rgba())

    np.testing.assert_array_equal(pixels(gpula), pixels(np))


def test_scipy_minimises_with_a_gradient_from_the_device():
    target = gpula.asarray(VECTOR)
    found = scipy.optimize.minimize(
        lambda x: (((x - target) ** 2).sum(), 2 * (x - target)),
        np.zeros(3),
        jac=True,
        method="L-BFGS-B",
    )
    np.testing.assert_allclose(found.x, VECTOR, atol=1e-6)


def test_scipy_says_what_to_do_with_a_factor_that_it_took_to_the_host():
    matrix = np.eye(3) + 0.5
    factor = scipy.linalg.cho_factor(gpula.asarray(matrix))
    with pytest.raises(TypeError, match=r"to_numpy\(\).*gpula.linalg"):
        scipy.linalg.cho_solve(factor, gpula.asarray(VECTOR))
    np.testing.assert_allclose(
        gpula.linalg.cho_solve(factor, VECTOR), np.linalg.solve(matrix, VECTOR)
    )
