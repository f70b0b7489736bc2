/**
 * Comma-separated legal forms, grouped by family. Forms in one family are translations of each
 * other, such as OOO and LLC. Variants with dots, accents or small typos need no separate entries.
 */
export const LEGAL_FORMS = {
  private: `
    ltd, limited, llc, limited liability, limited liability company, company with limited liability,
    with limited liability, private limited, pvt, pte, pty, proprietary limited, ulc, dac, wll, spc,
    designated activity company, teoranta, sdn bhd, sendirian berhad, pt, perseroan terbatas, tnhh,
    cong ty tnhh, gmbh, mbh, ggmbh, gesmbh, ges mbh, gesellschaft mit beschränkter haftung, ug,
    haftungsbeschränkt, unternehmergesellschaft, sarl, sàrl, s.à r.l., eurl, sprl, bvba, bv,
    société à responsabilité limitée, besloten vennootschap, srl, sagl, s de rl, sl, slu, ltda, lda,
    società a responsabilità limitata, societate cu răspundere limitată, limitada, eireli, eirl,
    societatea cu răspundere limitată, sociedad de responsabilidad limitada, sociedad limitada,
    sociedade limitada, unipessoal, sp z o.o., sp zoo, spółka z o.o., sro, spol s r.o., kft, doo,
    spółka z ograniczoną odpowiedzialnością, společnost s ručením omezeným, dooel, ood, eood, shpk,
    korlátolt felelősségű társaság, društvo s ograničenom odgovornošću, aps, anpartsselskab, oü,
    osaühing, sia, uab, uždaroji akcinė bendrovė, sabiedrība ar ierobežotu atbildību, ehf, epe, ike,
    ltd şti, limited şirketi, ooo, tov, tzov, too, osoo, mchj, mmc, ооо,
    общество с ограниченной ответственностью, товариство з обмеженою відповідальністю,
    товарищество с ограниченной ответственностью, 有限公司, 有限责任公司, 有限会社, 合同会社,
    youxian gongsi, youxian zeren gongsi, yugen kaisha, godo kaisha, 유한회사, ذ.م.م`,
  shares: `
    inc, incorporated, corp, corporation, plc, public limited company, public company limited, pcl,
    jsc, ojsc, cjsc, pjsc, psc, pjs, joint stock, joint stock company, open joint stock company,
    closed joint stock company, public joint stock company, private joint stock company,
    open joint stock, closed joint stock, public joint stock, ao, oao, zao, pao, pat, prat, vat,
    акционерное общество, открытое акционерное общество, закрытое акционерное общество,
    публичное акционерное общество, акціонерне товариство, публічне акціонерне товариство,
    приватне акціонерне товариство, ag, aktiengesellschaft, se, societas europaea, sa, sas, sasu,
    sau, sab, sapi, sac, saa, sae, sal, saog, saoc, bsc, ksc, qsc, ca, société anonyme,
    société par actions simplifiée, sociedad anónima, sociedade anônima, compañía anónima,
    sociedad por acciones simplificada, spa, società per azioni, societate pe acțiuni,
    spółka akcyjna, akciová společnost, nv, naamloze vennootschap, ab, aktiebolag, publ, as, asa,
    aktieselskab, aksjeselskap, oy, oyj, osakeyhtiö, zrt, nyrt, dd, ad, ead, ae, anonim şirketi,
    bhd, berhad, tbk, kk, kabushiki kaisha, 株式会社, 股份有限公司, gufen youxian gongsi, 주식회사`,
  partnership: `
    lp, llp, lllp, limited partnership, limited liability partnership, kg, kgaa, ohg, gbr, snc, scs,
    sca, scsp, s en c, vof, sp k, sp j, kommanditgesellschaft, offene handelsgesellschaft,
    société en nom collectif, spółka komandytowa, spółka jawna`,
  freeZone: `
    fze, fzc, fzco, fz, fzllc, dmcc, dwc, free zone establishment, free zone company`,
  state: `
    fgup, gup, fsue, фгуп, federal state unitary enterprise, state unitary enterprise,
    unitary enterprise, федеральное государственное унитарное предприятие, унитарное предприятие`,
  nonProfit: `
    ano, ev, asbl, vzw, onlus, eingetragener verein, autonomous non-profit organization,
    autonomous non-commercial organization, автономная некоммерческая организация`,
  /** These forms only indicate a business, or extend another form. */
  any: `
    co, company, cie, compagnie, cia, compañía, companhia, kompaniya, gesellschaft, société,
    sociedad, società, şirketi, sti, cv, de capital variable, 公司, gongsi, شركة, sherkat`,
};

export type LegalFormFamily = keyof typeof LEGAL_FORMS;
