# %% European and American puts by Monte Carlo
import math

import numpy as np

np.random.seed(42)
spot, strike, rate, volatility, steps, paths = 36.0, 40.0, 0.06, 0.2, 8, 600
dt = 1 / steps
shocks = np.random.standard_normal((steps, paths // 2))
shocks = np.concatenate((shocks, -shocks), axis=1)
log_returns = (rate - volatility**2 / 2) * dt + volatility * np.sqrt(dt) * shocks
S = spot * np.exp(np.insert(np.cumsum(log_returns, axis=0), 0, 0, axis=0))
payoff = np.maximum(strike - S, 0)

# %%
european = np.exp(-rate) * payoff[-1].mean()
normal_cdf = np.vectorize(lambda x: 0.5 * (1 + math.erf(x / math.sqrt(2))))
d1 = (np.log(spot / strike) + rate + volatility**2 / 2) / volatility
exact = strike * np.exp(-rate) * normal_cdf(volatility - d1) - spot * normal_cdf(-d1)

# %% Longstaff and Schwartz
value = payoff[-1].copy()
for t in range(steps - 1, 0, -1):
    value *= np.exp(-rate * dt)
    in_the_money = payoff[t] > 0
    fit = np.polyfit(S[t, in_the_money], value[in_the_money], 2)
    value = np.where(in_the_money & (payoff[t] > np.polyval(fit, S[t])), payoff[t], value)
american = np.exp(-rate * dt) * np.average(value)

drawdown = (1 - S / np.maximum.accumulate(S, axis=0)).max(axis=0)
at_risk = np.percentile(S[-1] - spot, [1, 5])
print(round(european, 3), round(float(exact), 3), round(american, 3), at_risk.round(2))
