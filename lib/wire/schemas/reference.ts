/** A schema that another uses, under the name by which that one knows it. */
export interface Reference {
  name: string;
  schema: string;
}
