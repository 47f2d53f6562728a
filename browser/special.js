/** What python/scipy/special.py calls. */
export { default as betainc } from "@stdlib/math-base-special-betainc";
export { default as gammainc } from "@stdlib/math-base-special-gammainc";
export { default as normal_cdf } from "@stdlib/stats-base-dists-normal-cdf";
export { default as normal_quantile } from "@stdlib/stats-base-dists-normal-quantile";
export { default as t_cdf } from "@stdlib/stats-base-dists-t-cdf";
export { default as t_quantile } from "@stdlib/stats-base-dists-t-quantile";
