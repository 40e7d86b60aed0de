import type { Field } from "./reconciliation.ts";

/** Reprojection never gives the same digits back. */
const ACROSS_SRIDS_METRES = 0.01;
const METRES_PER_DEGREE = 111_200;

/** Space, tab, the line ends and the no-break space. */
const SPACES = String.raw`E' \t\n\r\u00a0'`;

/** Upper case, with single spaces between words. Blank text is null. */
export function normalText(value: string): string {
  return `nullif(upper(btrim(regexp_replace(${value}, '[' || ${SPACES} || ']+', ' ', 'g'))), '')`;
}

export function isAbsent({ compare }: Field, value: string): string {
  if (compare === "text") return `coalesce(ltrim(${value}, ${SPACES}), '') = ''`;
  return compare === "geometry" ? `coalesce(st_isempty(${value}), true)` : `${value} is null`;
}

/** What rows with one key are sorted and told apart by. */
export function sortValue({ compare }: Field, value: string): string {
  if (compare === "text") return `${normalText(value)} collate "C"`;
  return compare === "number" ? `trim_scale(${value}::text::numeric)` : value;
}

/**
 * Whether the outlines are nowhere further apart than `metres`. Both are drawn on a flat map around ours, whatever
 * their units. Midpoints count too, or a square would equal the bow-tie on its corners.
 */
function shapesNear(ours: string, theirs: string, metres: number): string {
  const distance = (a: string, b: string): string => `st_hausdorffdistance(${a}, ${b}, 0.5) <= ${metres}`;
  const flat = (shape: string): string =>
    `st_scale(${shape}, ${METRES_PER_DEGREE} * cos(radians(st_ymin(a))), ${METRES_PER_DEGREE})`;
  return `st_dimension(${ours}) = st_dimension(${theirs}) and case
          when 0 in (st_srid(${ours}), st_srid(${theirs}))
            then ${distance(`st_setsrid(${ours}, 0)`, `st_setsrid(${theirs}, 0)`)}
          else (select ${distance(flat("a"), flat("b"))}
            from (select st_transform(${ours}, 4326) as a, st_transform(${theirs}, 4326) as b offset 0) as degrees)
        end`;
}

/** No test here needs valid shapes: `st_equals` would fail on a bow-tie. */
function shapesAgree(ours: string, theirs: string, tolerance: number | undefined): string {
  const normal = (shape: string): string => `st_asbinary(st_normalize(st_multi(${shape})))`;
  // A ring that crosses itself has no normal direction.
  const either = `${normal(theirs)}, ${normal(`st_reverse(${theirs})`)}`;
  const same = `st_srid(${ours}) = st_srid(${theirs}) and ${normal(ours)} in (${either})`;
  const near = shapesNear(ours, theirs, tolerance ?? ACROSS_SRIDS_METRES);
  return `(${same})\n        or (${tolerance ? "" : `st_srid(${ours}) <> st_srid(${theirs}) and `}${near})`;
}

/** Whether two present values agree. Plain equality goes first, which spares most rows the costly part. */
export function agree({ compare, tolerance }: Field, ours: string, theirs: string): string {
  const equal = `${ours} = ${theirs}`;
  if (compare === "geometry") return `${equal} or ${shapesAgree(ours, theirs, tolerance)}`;
  if (compare === "text") {
    return `${equal} or upper(${ours}) = upper(${theirs})\n        or ${normalText(ours)} = ${normalText(theirs)}`;
  }
  return tolerance ? `${equal} or abs(${ours}::numeric - ${theirs}::numeric) <= ${tolerance}` : equal;
}
