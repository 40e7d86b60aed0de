import type { ServedBike } from "../bike-index-publisher.ts";
import { Random } from "../random.ts";
import { secondsInLastYear, someAddress } from "./city.ts";
import { times } from "./dataset.ts";

export function stolenBikes(count = 300): ServedBike[] {
  const random = new Random(3);
  return times(count, (index) => ({
    id: index + 1,
    title: `Sample bike ${index + 1}`,
    description: "Generated sample data.",
    serial: `SAMPLE${index + 1}`,
    manufacturer_name: "Sample Cycles",
    frame_colors: [random.pick(["Black", "Blue", "Red", "White"])],
    year: random.integer(2005, 2025),
    status: "stolen",
    date_stolen: secondsInLastYear(random),
    stolen_location: "Chicago, IL",
    stolen_coordinates: someAddress(random)
      .position.map((degrees) => Number(degrees.toFixed(2)))
      .reverse(),
  }));
}
