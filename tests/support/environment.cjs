// Emscripten gives a program an empty environment, and the tests read VARFED_DATA and CI.
Module.preRun = () => Object.assign(ENV, process.env);
