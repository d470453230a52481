// The data that html.c and scenario/timeline.c put in the page, for checking page.js.

/** Text, columns, foreground, background (0xRRGGBB, or -1 for none) and style bits. */
type Run = [string, number, number, number, number];

interface Moment {
  time: number;
  step: number;
  line: number;
  work: number;
  memory: number;
  callbacks: number;
  events: string;
  omitted: number;
  /** For each seat, the places of its rows in the timeline's `rows`. */
  screens: (number[] | null)[];
}

interface Timeline {
  deadline: number;
  memory_limit: number;
  seats: number[];
  rows: Run[][];
  moments: Moment[];
}

/** Null if none was recorded; false if it was left out to keep the page small. */
type Recorded = Timeline | null | false;

interface Verdict {
  name: string;
  status: string;
  limit: string;
  measured: string;
  step: number;
  detail: string;
  waived?: string;
  plan?: string;
  line?: number;
  seat?: number;
  backtrace?: string;
  log?: string;
  scenario?: string;
  command?: string;
}

interface Evidence {
  screens: { caption: string; rows: Run[][]; marks: number[] }[];
  timeline: Recorded;
}

interface Judged {
  name: string;
  path: string;
  script: string | null;
  status: string;
  error: string | null;
  reason: string | null;
  why: string | null;
  totals: string;
  notes: string[];
  verdicts: Verdict[];
  evidence: Record<string, Evidence | undefined>;
  timeline: Recorded;
}

interface Page {
  command: string;
  summary: string;
  reports: Judged[];
}

type Child = Node | string | null | undefined | false;

/** A part of the player that follows the chosen moment. */
interface View {
  element: HTMLElement;
  show(index: number): void;
}
