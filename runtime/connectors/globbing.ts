// The build gives a chunk that loads on demand only to a relative import.
export { convertPathToPattern, glob } from "tinyglobby";
