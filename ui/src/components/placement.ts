const GAP = 4;
const MARGIN = 8;
const TALLEST = 680;
const SCROLLBAR = 10;

interface Size {
  width: number;
  height: number;
}

type Edges = Record<"top" | "bottom" | "left" | "right", number>;

/** The CSS that puts a popup under its anchor, or over it when there is more room there, inside the window. */
export function placeBeside(anchor: Edges, popup: Size, window: Size) {
  const below = window.height - anchor.bottom - GAP - MARGIN;
  const above = anchor.top - GAP - MARGIN;
  const goesBelow = Math.min(popup.height, TALLEST) <= below || below >= above;
  const maxHeight = Math.min(TALLEST, goesBelow ? below : above);
  const width = Math.ceil(popup.width) + (popup.height > maxHeight ? SCROLLBAR : 0);
  const fitsRightwards = anchor.left + width <= window.width - MARGIN;
  return {
    left: `${Math.max(MARGIN, fitsRightwards ? anchor.left : anchor.right - width)}px`,
    top: goesBelow ? `${anchor.bottom + GAP}px` : "auto",
    bottom: goesBelow ? "auto" : `${window.height - anchor.top + GAP}px`,
    width: `${width}px`,
    maxHeight: `${maxHeight}px`,
  };
}
