// Each view has `show(address)`, and one with a `tab` stands in the header. `network.views` says which are offered.
import * as compare from "views/compare";
import * as pair from "views/pair";
import * as search from "views/search";
import * as senses from "views/senses";
import * as theme from "views/theme";
import * as themes from "views/themes";
import * as word from "views/word";

export const views = new Map(Object.entries({ themes, theme, word, senses, pair, compare, search }));
