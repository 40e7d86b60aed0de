import { dimensionsOfWkb, type Dimensions } from "../geometry/wkb-writer.ts";
import type { Column, ReadRequest } from "../source.ts";
import { GEOM } from "./table.ts";

/** Follows whether a file's shapes have Z and M, which only reading them all can tell. */
export class ShapeColumn {
  private readonly baseType: string;
  private dimensions: Dimensions | "mixed" | undefined;
  private declared: string;

  /** `first` are the dimensions of the first shape, if there is one. */
  constructor(baseType: string, first: Dimensions | undefined) {
    this.baseType = baseType;
    this.dimensions = first;
    this.declared = this.geometryType();
  }

  column(srid: number): Column {
    return { name: GEOM, type: "geometry", srid, geometryType: this.declared, inferred: true };
  }

  /** Notes a shape's dimensions and gives it back. */
  see(shape: Buffer | null): Buffer | null {
    const dimensions = shape && dimensionsOfWkb(shape);
    if (dimensions && dimensions !== this.dimensions) this.dimensions = this.dimensions ? "mixed" : dimensions;
    return shape;
  }

  /** Widens the column to hold all that has been seen. */
  widen(request: ReadRequest): void {
    const geometryType = this.geometryType();
    if (geometryType !== this.declared) request.retypeColumn(GEOM, { type: "geometry", geometryType });
    this.declared = geometryType;
  }

  private geometryType(): string {
    return this.dimensions === "mixed" ? "mixed" : this.baseType + (this.dimensions ?? "XY").slice(2);
  }
}
