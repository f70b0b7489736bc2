/** Each line holds a canonical word, followed by its abbreviations and variants. */
export const ABBREVIATIONS = `
  and und et
  associates assoc assocs
  association assn
  bank bk
  brothers bros
  building bldg
  center centre ctr
  construction constr
  department dept
  development dev devt
  engineering eng engg engrg
  enterprise enterprises
  equipment equip eqpt
  establishment est
  export exp
  financial finl
  general gen genl
  government govt
  group grp groupe gruppe grupo gruppo gruppa
  holding holdings hldg hldgs
  import imp
  industries industry ind inds
  institute inst
  international intl int internacional internationale
  investment investments inv invt
  laboratories laboratory lab labs
  management mgmt mgt
  manufacturing mfg
  manufacturers manufacturer mfr mfrs
  marketing mktg
  mount mt
  national natl
  organization organisation org
  products prods
  saint st
  services service svc svcs
  shipping shpg
  systems system sys
  technology technologies tech
  trading trdg trd
  university univ`;
