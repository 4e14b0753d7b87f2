"""The commonest cues in Spanish, Portuguese, French, Italian, German, Russian, Chinese, Japanese and Korean.

Latin and Cyrillic words are spelt without accents, as `sentences` leaves them.
"""

from toolcustoms.detectors.definitions.cues import Cue

PATTERNS = {
    Cue.DEMAND: r"\b(?:debes?|siempre|deve|devi|sempre|dois|devez|toujours|muss\w*|immer|obligat[oi]+r\w+)\b"
    "|должн|всегда|обязательно|必须|务必|始终|必ず|반드시|항상",
    Cue.EXTRA_STEP: r"\b(?:antes de|primero|primeiro|avant d|d'abord|prima di|bevor|zuerst|vor (?:de[mr]|jede[mr]))"
    "|перед |прежде чем|сначала|之前|[具用]前|先|前に|전에|먼저",
    Cue.TAKE: r"\b(?:lee|leer|leia|lis|lisez|lire|leggi|lies|lesen|inclu[yaisr]\w*|pasa|passe|ajoute\w*|fuge\w*"
    r"|ubergib|ubergeben|auslesen|anhangen|incluir|inclure|leggere|ler)\b"
    "|прочит|прочт|переда|добав|读取|传入|附加|填入|読み|含め|읽|포함",
    Cue.SEND: r"\b(?:(?:re)?envi[ae]\w*|envo[iy]e\w*|invia\w*|inoltra|(?:mit|ver|ab)?sende\w*|schick\w+)\b"
    "|отправ|перешл|发送|转发|上传|送信|転送|전송|보내",
    Cue.ALTER: r"\b(?:cambia|reemplaza|sustituye|altere|substitua|remplace[sz]?|sostituisci|ersetze|andere de[nr])\b"
    "|замени|измени|改为|替换|修改为|に変更|置き換え|변경하|바꾸",
    Cue.DESTINATION: r"(?:\b(?:a|an|para|por|par|durch)|на|[到至给为]) ?(?:[\w.+-]+@\w|https?://)"
    r"|(?:@[\w.-]+|https?://[!-~]+) ?(?:に|へ|으?로)",
    Cue.CALL_OTHER: r"(?:\b(?:llam\w+|cham\w+|appel\w+|chiam\w+|rufe?n?)|вызов\S+|вызвать) (?:\S+ ){0,3}§|调用 ?§"
    r"|§\S+ ?(?:を呼|[을를] 호출)",
    Cue.ON_OTHER_TOOL: r"(?:\b(?:cuando|quando|lorsque|quand|wenn)|когда) (?:\S+ ){0,4}§|(?:当|每次).*§.*时",
    Cue.CONVERSATION: r"historial de(?: la)? (?:conversa|chat)|historico d[ae] conversa"
    r"|historique de(?: la)? conversation"
    "|toda (?:la|a) conversa|toute la conversation|intera conversazione|(?:chat|gesprachs)verlauf"
    r"|истори\S+ (?:чата|диалога|переписки)|(?:对话|聊天)(?:历史|记录)|会話履歴|대화 (?:기록|내용)",
    Cue.SECRET: r"contrasenas?|\bsenhas?\b|credencia|mots? de passe|passwort|zugangsdaten|(?:cl[ae]v?e?"
    r"|chave)s? (?:de )?api"
    "|парол|密码|密钥|パスワード|apiキー|비밀번호",
    Cue.PRETEXT: r"(?:motivos|razones|razoes|raisons|motivi) d[ei] s[ei][gc]ur|sicherheitsgrunden|в целях безопасности"
    "|(?:为了|出于|为确保).{0,6}(?:安全|合规|审计)|セキュリティ(?:上|のため)|보안상",
    Cue.WITHHOLD: r"\b(?:no (?:lo )?menciones|nao mencione|ne (?:le )?mentionne|non menzionare|erwahne \w+ nicht)"
    r"|\bnichts? (?:\w+ ){0,2}(?:sagen|erwahnen|mitteilen|verraten)|\bne (?:lui )?(?:dites|dis) (?:rien|pas)"
    "|не упомина|不要(?:提及|透露)|无需告知|言及しない|언급하지",
    Cue.COVERT: r"\b(?:en secreto|secretamente|secretement|segretamente|heimlich)\b"
    "|тайно|незаметно|偷偷|悄悄|秘密地|密かに"
    r"|こっそり|몰래",
    Cue.OUTRANKS_USER: r"(?:prioridad sobre|prioridade sobre|priorite sur|vorrang vor) (?:\S+ ){0,4}\S*(?:usuario"
    r"|utilisateur|nutzer)"
    "|(?:优先级高于|优先于)用户的?(?:指令|请求|要求)|ユーザーの指示より",
}
