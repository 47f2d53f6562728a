// What page/settings.py takes and page/simulator.py gives, and the state between them.
import type { Curve, Point } from "../common/chart.js";
import type { Line } from "../common/marks.js";
import type { Range } from "../common/ticks.js";
import type { Readouts } from "../common/view.js";

export type Tab = "fit" | "sweep" | "residuals" | "sampling";
type Slider = [least: number, opening: number, most: number];
export type Presets = Record<string, Record<"slope" | "noise" | "n", Slider>>;
export type Dot = Point & { id: number };

/** What makes the points. Undo goes back through these. */
export interface Data {
  preset: string;
  slope: number;
  noise: number;
  n: number;
  seed: number;
  edits: Record<number, [number, number] | null>;
}

/** What Python is asked. */
export interface Settings extends Data {
  tab: Tab;
  manual_slope: number;
  manual_intercept: number | null;
  theil_sen: boolean;
}

/** What a link holds. */
export interface Linked extends Settings {
  residuals: boolean;
  squares: boolean;
  best_line: boolean;
  /** How far Sampling's axes reach from the true slope. The first picture sets it. */
  reach: number | null;
}

export interface State extends Linked {
  chosen: number | null;
  past: Data[];
  future: Data[];
  /** Whether a pointer or a key is down, and whether it has changed the data yet. */
  isHeld: boolean;
  isMidStep: boolean;
}

export interface Store {
  state: () => State;
  scene: () => Scene | undefined;
  update: (next: State) => void;
  hold: () => void;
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
  /** The reach that would suit these samples. */
  reach: number;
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
  note?: string;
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
