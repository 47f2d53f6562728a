// What web/question.py takes and web/calculator.py gives.
import type { Curve } from "../common/chart.js";
import type { Readouts } from "../common/view.js";

export type Chosen = (number | null)[];

export interface Upload {
  name: string;
  content: string;
}

export interface Column {
  name: string;
  position: number;
  usable: boolean;
}

export interface Picture {
  x_label: string;
  y_label: string;
  is_date: boolean;
  n: number;
  x: number[];
  y: number[];
  fitted: number[];
  sigma: number[] | null;
  line: Curve;
  bands: { low: number[]; high: number[] }[];
}

export interface Result {
  equation: string;
  readouts: Readouts;
  per: string | null;
  reading: string;
  meaning: string;
  remarks: string;
  details: string;
  steps: string;
  picture: Picture;
  prediction: { rows?: [string, string][]; at?: [number, number]; problem?: string } | null;
}

export interface Answer {
  columns: Column[];
  chosen: Chosen;
  result?: Result;
  problem?: string;
}
