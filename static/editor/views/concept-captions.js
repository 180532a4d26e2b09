// Places the caption of each mention, which names its concept, so that none covers another or a mention's letter.

const GAP = 6;
const onOneLine = (a, b) => Math.abs(a.top - b.top) < 4;

/**
 * `captions` are {width, badge: {left, top}, box: {left, top, width}, below: the top of the row under the mention, or null}.
 * A caption goes beside its letter if it fits there, and otherwise under the mention if that has more room.
 * Returns {left, top, maxWidth} for each.
 */
export function placeCaptions(captions, badges, badgeSize, lineWidth) {
  const places = new Map();
  const placedBelow = [];
  // From the right, so that each caption knows where the next one starts.
  for (const caption of captions.toSorted((a, b) => b.badge.left - a.badge.left)) {
    const { width, badge, box, below } = caption;
    const nextAfter = (left, others) =>
      Math.min(lineWidth + GAP, ...others.filter((each) => onOneLine(each, box) && each.left >= left).map((each) => each.left)) - GAP;
    const left = badge.left + badgeSize + 1;
    const above = { left, top: box.top - badgeSize, maxWidth: nextAfter(badge.left + 1, badges) - left };
    const end = nextAfter(box.left, placedBelow);
    // At the end of a line it may start early, but still reaches the end of its mention.
    const start = end === lineWidth ? Math.max(0, Math.min(box.left, end - width)) : box.left;
    const under = { left: start, top: below, maxWidth: end - start };
    const goesUnder = below !== null && above.maxWidth < width && under.maxWidth > above.maxWidth;
    if (goesUnder) placedBelow.push({ left: start, top: box.top });
    places.set(caption, goesUnder ? under : above);
  }
  return captions.map((caption) => places.get(caption));
}
