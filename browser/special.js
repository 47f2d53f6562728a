/** What python/scipy/special.py calls. */
export { default as betainc } from "@stdlib/math-base-special-betainc";
export { default as erfcinv } from "@stdlib/math-base-special-erfcinv";
// Keep its version: 0.3.1 is up to 4% out near the mean, from 2,000 degrees of freedom.
export { default as gammainc } from "@stdlib/math-base-special-gammainc";
export { default as normal_cdf } from "@stdlib/stats-base-dists-normal-cdf";
export { default as t_cdf } from "@stdlib/stats-base-dists-t-cdf";
export { default as t_quantile } from "@stdlib/stats-base-dists-t-quantile";
