// What web/simulator.py takes and gives.
import type { Curve, Point } from "../common/chart.js";
import type { Readouts } from "../common/dom.js";
import type { Line } from "../common/marks.js";
import type { Range } from "../common/ticks.js";

export type Tab = "fit" | "sweep" | "residuals" | "sampling";
export type Sliders = { slope: number; noise: number; n: number };
export type Presets = Record<string, Sliders>;
export type Dot = Point & { id: number };

export interface Settings extends Sliders {
  preset: string;
  seed: number;
  edits: Record<number, [number, number] | null>;
  tab: Tab;
  manual_slope: number;
  manual_intercept: number | null;
  theil_sen: boolean;
}

/** The server has no use for what is added here. */
export interface State extends Settings {
  residuals: boolean;
  squares: boolean;
  best_line: boolean;
}

export interface Sweep {
  slopes: Range;
  intercepts: Range;
  line: Line;
  rss: number;
  least_rss: number;
  curve: Curve;
  free_curve: Curve | null;
}

export interface Sampling {
  true_slope: number;
  edges: number[];
  counts: number[];
  expected: number[];
  slopes: number[];
  low: number[];
  high: number[];
  caught: boolean[];
  texts: Record<string, string>;
}

export interface Fitted {
  line: Line;
  equation: string;
  mean: Point;
  readouts: Readouts;
  without?: Line;
  theil_sen?: Line;
  sweep?: Sweep;
  residuals?: number[];
  flags?: string[];
  sampling?: Sampling;
}

export interface Scene {
  x_label: string;
  y_label: string;
  points: Dot[];
  /** The least and most y, before any edits. */
  unedited: Range;
  truth: Curve | null;
  true_intercept: number;
  fit?: Fitted;
  problem?: string;
}

/** The style and the name of each mark in a legend. */
export type Legend = ([style: string, name: string] | false | null | undefined)[];
