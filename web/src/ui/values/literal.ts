import { createContext } from "react";

/** Where it is true, an object shows all its keys, even if it looks like a Python value or a document. */
export const IsLiteral = createContext(false);
