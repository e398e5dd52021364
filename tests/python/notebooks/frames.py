# %% Cleaning measurements that have gaps, with pandas
import numpy as np
import pandas as pd

rng = np.random.default_rng(11)
data = rng.lognormal(1, 0.5, (60, 3))
data[rng.random(data.shape) < 0.1] = np.nan
frame = pd.DataFrame(data, columns=["a", "b", "c"], index=pd.date_range("2024-01-01", periods=60))
frame["site"] = np.arange(60) % 4

# %%
low, high = np.nanpercentile(data, [25, 75], axis=0)
is_outlier = (data > high + 1.5 * (high - low)).any(axis=1)
filled = np.where(np.isnan(data), np.nanmedian(data, axis=0), data)
scores = (filled - np.nanmean(data, axis=0)) / np.nanstd(data, axis=0, ddof=1)
frame["log_a"] = np.log1p(frame["a"])
frame["weighted"] = frame["b"] * np.linspace(0, 1, 60)
frame["level"] = np.where(frame["c"] > np.median(filled[:, 2]), "high", "low")
frame["band"] = np.digitize(scores[:, 0], [-1, 0, 1])
frame["b"] = frame["b"].fillna(np.nanmean(frame["b"]))
frame["c"] -= np.nanmin(data[:, 2])
clean = frame[~is_outlier]
peak = frame.iloc[np.nanargmax(data[:, 0])].name

# %%
summary = clean.groupby("site")[["a", "weighted"]].agg(np.mean)
returns = np.log(clean["b"] / clean["b"].shift()).dropna()
volatility = np.std(returns) * np.sqrt(252)
correlations = pd.DataFrame(np.corrcoef(filled, rowvar=False), list("abc"), list("abc"))
smooth = np.convolve(filled[:, 0], np.ones(5) / 5, mode="valid")
host_values = clean[["a", "b"]].dropna().to_numpy().copy()
host_values -= np.mean(host_values, axis=0)
print(peak, clean["level"].value_counts().to_dict(), f"{volatility:.3f}")
print(summary.round(3))
