import { parcelPublisher } from "../samples/parcels/publisher.ts";
import type { PhiladelphiaSamples } from "../samples/philadelphia/publisher.ts";
import { type SampleProject, sampleProject } from "./sample-project.ts";

/** A copy of the root project, with these samples extracted. */
export async function philadelphiaProject(samples: PhiladelphiaSamples): Promise<SampleProject> {
  const project = await sampleProject(parcelPublisher(0), samples);
  await project.succeed("extract", "--select", "source:philadelphia");
  return project;
}
