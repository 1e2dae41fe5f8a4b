// Times and counts as people read them. A negative stamp has an order but no clock.

export const SECOND = 1e9;
const DAY = 86400;
const TICK_SECONDS = [0.001, 0.01, 0.1, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200]
  .concat([1, 2, 7, 14].map((days) => days * DAY));
const TICK_MONTHS = [1, 2, 3, 6, 12, 24, 60, 120, 600, 2400];
const HOURS = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const STYLES = {
  minute: HOURS,
  second: { ...HOURS, second: "2-digit" },
  tenth: { ...HOURS, second: "2-digit", fractionalSecondDigits: 1 },
  milli: { ...HOURS, second: "2-digit", fractionalSecondDigits: 3 },
  day: { day: "numeric", month: "short" },
  month: { month: "short", year: "numeric" },
  date: { day: "numeric", month: "short", year: "numeric" },
  zone: { timeZoneName: "shortOffset" },
  offset: { timeZoneName: "longOffset" },
};
const formats = new Map();
let timeZone;

/** Takes the first of these zones that the browser knows. */
export function useZone(names) {
  const known = names.find((name) => {
    try {
      return new Intl.DateTimeFormat("en-GB", { timeZone: name });
    } catch {
      return false;
    }
  });
  if (known !== timeZone) formats.clear();
  timeZone = known;
}

export const hasClock = (stamp) => stamp >= 0n;

/** A simulation's clock, or one that counts from power-on, starts at zero. That does not make it 1970. */
export const hasDate = (stamp) => stamp >= 365 * DAY * SECOND;

/** The time, after the day if `dayStyle` is given. */
export function when(stamp, timeStyle, dayStyle) {
  if (!hasDate(stamp)) return `${(Number(stamp) / SECOND).toFixed(1)} s`;
  const day = dayStyle ? `${styled(stamp, dayStyle)}${dayStyle === "date" ? "," : ""} ` : "";
  return day + styled(stamp, timeStyle);
}

/** As a report names it: "UTC+9". */
export const zoneAt = (stamp) => styled(stamp, "zone").replace(/.*GMT/, "UTC").replace(/\+0$/, "");

export const zoneName = () => timeZone ?? "";

export const sameDay = (one, other) => styled(one, "date") === styled(other, "date");

function styled(stamp, style) {
  if (!formats.has(style)) formats.set(style, new Intl.DateTimeFormat("en-GB", { ...STYLES[style], timeZone }));
  return formats.get(style).format(Number(stamp / 1000000n));
}

export function duration(nanoseconds) {
  const seconds = Number(nanoseconds) / SECOND;
  const whole = Math.round(seconds);
  if (seconds < 9.95) return `${seconds.toFixed(1)} s`;
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  if (whole < 2 * DAY) return `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
  return `${Math.round(whole / DAY)} days`;
}

export const number = (count) => count.toLocaleString("en-GB");

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** A signal's value. */
export const reading = (value, unit) =>
  typeof value === "number" ? `${Math.abs(value) < 1 ? +value.toFixed(3) : +value.toPrecision(Math.abs(value) < 10 ? 3 : unit === "°" ? 8 : 4)} ${unit}`.trim() : `${value}`;

export const deed = (step) => [step.action, ...step.args].join(" ");

/** The least of 1, 2, 5, 10, 20… times a power of ten that reaches `least`. */
export function roundUp(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least);
}

function zoneOffset(stamp) {
  const [, sign = "+", hours = 0, minutes = 0] = styled(stamp, "offset").match(/GMT([+-])(\d+):(\d+)/) ?? [];
  return BigInt(Number(`${sign}1`) * (hours * 3600 + minutes * 60)) * BigInt(SECOND);
}

function multiples(since, until, interval, origin) {
  const first = origin + ((since - origin) / interval) * interval;
  const stamps = [];
  for (let stamp = first; stamp <= until; stamp += interval) if (stamp >= since) stamps.push(stamp);
  return stamps;
}

function monthTicks(since, until, least) {
  const months = TICK_MONTHS.find((candidate) => candidate * 31 * DAY * SECOND >= least) ?? TICK_MONTHS.at(-1);
  const year = new Date(Number(since / 1000000n)).getUTCFullYear();
  const found = [];
  for (let month = Math.floor((12 * year) / months) * months; ; month += months) {
    const utc = BigInt(Date.UTC(Math.floor(month / 12), month % 12)) * 1000000n;
    const t = utc - zoneOffset(utc);
    if (t > until) return found;
    if (t >= since) found.push({ t, label: styled(t, "month") });
  }
}

/** At most about `most` round times. Without a clock, they count from `origin`. */
export function ticks(since, until, most, origin) {
  const least = Number(until - since) / most;
  if (!hasClock(since)) {
    const interval = BigInt(roundUp(Math.max(1, least)));
    return origin === null ? [] : multiples(since, until, interval, origin).map((t) => ({ t, label: `${t - origin}` }));
  }
  if (!hasDate(until)) {
    const interval = BigInt(Math.round(roundUp(Math.max(SECOND / 1000, least))));
    return multiples(since, until, interval, 0n).map((t) => ({ t, label: `${Number(t) / SECOND} s` }));
  }
  const seconds = TICK_SECONDS.find((candidate) => candidate * SECOND >= least);
  if (!seconds) return monthTicks(since, until, least);
  const offset = zoneOffset(since);
  const style = seconds < 0.1 ? "milli" : seconds < 1 ? "tenth" : seconds < 60 ? "second" : "minute";
  return multiples(since, until, BigInt(Math.round(seconds * SECOND)), -offset).map((stamp) => {
    const t = seconds > 3600 ? stamp + offset - zoneOffset(stamp) : stamp; // the clocks may have changed on the way
    const midnight = seconds >= 60 && styled(t, "minute") === "00:00";
    return { t, label: styled(t, midnight ? "day" : style) };
  });
}
