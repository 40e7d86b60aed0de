import { workerData } from "node:worker_threads";
import { type FileToWrite, writeFiles } from "./write-files.ts";

writeFiles(workerData as FileToWrite[]);
